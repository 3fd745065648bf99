"""D and total variation between many histograms at once, for alerts. The reported scores come from SQL."""

import numpy as np

from driftline.statistics.arrays import Floats

# Under sampling error alone, times the number of rows: the mean square of D, and the variance of TVD.
KOLMOGOROV_MEAN_SQUARE, TVD_VARIANCE = np.pi**2 / 12, (1 - 2 / np.pi) / 4
# The mean square of a few windows exceeds its expectation by up to this factor.
NOISE_MARGIN = 1.5


def to_vectors(counts: Floats, is_ordered: bool) -> Floats:
    """Return rows whose Chebyshev distance is D, or whose city-block distance is TVD. NaN if empty.

    The last column of `counts` is for missing values, which D leaves out.
    """
    counts = counts[:, :-1] if is_ordered else counts
    with np.errstate(invalid="ignore"):
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares.cumsum(axis=1) if is_ordered else shares / 2


def compute_distances(vectors: Floats, others: Floats, is_ordered: bool) -> Floats:
    """Return the distance of each vector to each of the others. It is infinite if either is empty."""
    distances = np.array([compute_paired_distances(vector, others, is_ordered) for vector in vectors])
    return np.where(np.isnan(distances), np.inf, distances)


def compute_paired_distances(vectors: Floats, others: Floats, is_ordered: bool) -> Floats:
    """Return the distance of each vector to its counterpart. It is NaN if either is empty."""
    return _compute_norms(vectors - others, is_ordered)


def _compute_norms(differences: Floats, is_ordered: bool) -> Floats:
    norms: Floats = np.abs(differences).max(axis=-1) if is_ordered else np.abs(differences).sum(axis=-1)
    return norms


def _subtract_shares(first: Floats, second: Floats, is_ordered: bool) -> Floats:
    differences: Floats = second / second.sum(axis=-1, keepdims=True) - first / first.sum(
        axis=-1, keepdims=True
    )
    return differences.cumsum(axis=-1) if is_ordered else differences / 2


def compute_distance(first: Floats, second: Floats, is_ordered: bool) -> float:
    """Return D or TVD between two counts by cell, neither of which is empty."""
    return float(_compute_norms(_subtract_shares(first, second, is_ordered), is_ordered))


def project_difference(reference: Floats, pooled: Floats, part: Floats, is_ordered: bool) -> float:
    """Return how far `part` is from the reference, in the direction in which `pooled` is furthest."""
    direction, differences = (_subtract_shares(reference, each, is_ordered) for each in (pooled, part))
    signed = np.sign(direction) * differences
    return float(signed[np.abs(direction).argmax()] if is_ordered else signed.sum())


def compute_excess_variation(
    firsts: Floats, seconds: Floats, is_ordered: bool, max_noise: float = np.inf
) -> float:
    """Return the root mean square distance between pairs of counts, less that of sampling error."""
    distances = _compute_norms(_subtract_shares(firsts, seconds, is_ordered), is_ordered)
    variance_factors = 1 / firsts.sum(axis=1) + 1 / seconds.sum(axis=1)
    shares = (firsts + seconds).sum(axis=0) / (firsts + seconds).sum()
    mean_square_tvd = np.sqrt(shares * (1 - shares)).sum() ** 2 / (2 * np.pi) + TVD_VARIANCE
    # A dominant value keeps the ECDF away from one half, where its variance is largest.
    mean_square_d = KOLMOGOROV_MEAN_SQUARE * 4 * (shares.cumsum() * (1 - shares.cumsum())).max()
    noise = NOISE_MARGIN * (mean_square_d if is_ordered else mean_square_tvd) * variance_factors
    return float(np.sqrt(max(0, (distances**2).mean() - min(noise.mean(), max_noise))))
