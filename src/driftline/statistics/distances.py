"""D and total variation between many histograms at once, for alerts. The reported scores come from SQL."""

import numpy as np

from driftline.statistics.arrays import Floats

# Under sampling error alone, times the number of rows: the mean square of D, and the variance of TVD.
KOLMOGOROV_MEAN_SQUARE, TVD_VARIANCE = np.pi**2 / 12, (1 - 2 / np.pi) / 4


def to_vectors(counts: Floats, is_ordered: bool) -> Floats:
    """Return the ECDFs or the shares of counts by bin, along their last axis. NaN if they are empty."""
    with np.errstate(invalid="ignore"):
        shares: Floats = counts / counts.sum(axis=-1, keepdims=True)
    return shares.cumsum(axis=-1) if is_ordered else shares


def compute_distances(vectors: Floats, others: Floats, is_ordered: bool) -> Floats:
    """Return the distance of each vector to each of the others."""
    distances = np.zeros((len(vectors), len(others)))
    combine = np.maximum if is_ordered else np.add
    for own, other in zip(vectors.T, np.ascontiguousarray(others.T), strict=True):
        combine(distances, np.abs(own[:, None] - other), out=distances)
    return distances if is_ordered else distances / 2


def compute_paired_distances(vectors: Floats, others: Floats, is_ordered: bool) -> Floats:
    """Return the distance of each vector to its counterpart. It is NaN if either is empty."""
    return _compute_norms(vectors - others, is_ordered)


def _compute_norms(differences: Floats, is_ordered: bool) -> Floats:
    norms: Floats = np.abs(differences).max(axis=-1) if is_ordered else np.abs(differences).sum(axis=-1) / 2
    return norms


def _subtract_shares(first: Floats, second: Floats, is_ordered: bool) -> Floats:
    return to_vectors(second, is_ordered) - to_vectors(first, is_ordered)


def compute_distance(first: Floats, second: Floats, is_ordered: bool) -> float:
    """Return D or TVD between two counts by cell, neither of which is empty."""
    return float(_compute_norms(_subtract_shares(first, second, is_ordered), is_ordered))


def project_difference(reference: Floats, pooled: Floats, part: Floats, is_ordered: bool) -> float:
    """Return how far `part` is from the reference, in the direction in which `pooled` is furthest."""
    direction, differences = (_subtract_shares(reference, each, is_ordered) for each in (pooled, part))
    signed = np.sign(direction) * differences
    return float(signed[np.abs(direction).argmax()] if is_ordered else signed.sum() / 2)


def compute_noise_factor(counts: Floats, is_ordered: bool) -> float:
    """Return the mean square distance of a sample from this distribution, times its number of rows."""
    vector = to_vectors(counts, is_ordered)
    variances = (vector * (1 - vector)).clip(1e-12)
    if is_ordered:
        # A dominant value keeps the ECDF away from one half, where its variance is largest.
        return float(KOLMOGOROV_MEAN_SQUARE * 4 * variances.max())
    return float(np.sqrt(variances).sum() ** 2 / (2 * np.pi) + TVD_VARIANCE * variances.sum())
