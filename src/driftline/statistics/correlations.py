"""Spearman's correlation between all pairs of columns."""

from dataclasses import dataclass

import numpy as np

from driftline.statistics.arrays import Floats

# A column needs this many rows beside those of its commonest value.
MIN_VARYING_ROWS = 10


@dataclass(frozen=True)
class Correlations:
    """Square matrices. A correlation is NaN if either column is nearly constant."""

    values: Floats
    # The number of rows that a correlation rests on. A dominant value's rows count for less.
    row_counts: Floats


def correlate_columns(values: Floats) -> Correlations:
    """Return the correlations of the columns' ranks, each over the rows that have both values."""
    is_present, ranks = ~np.isnan(values), np.zeros(values.shape)
    varying_counts = np.zeros(values.shape[1])
    for index, rows in enumerate(is_present.T):
        _, codes, counts = np.unique(values[rows, index], return_inverse=True, return_counts=True)
        ranks[rows, index] = (counts.cumsum() - counts / 2 - len(codes) / 2)[codes]
        varying_counts[index] = len(codes) - counts.max(initial=0)
    weights = is_present.astype(np.float64)
    pair_counts = np.maximum(weights.T @ weights, 1)
    sums = ranks.T @ weights
    squares = (ranks**2).T @ weights - sums**2 / pair_counts
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = (ranks.T @ ranks - sums * sums.T / pair_counts) / np.sqrt(squares * squares.T)
    fewest = np.minimum.outer(varying_counts, varying_counts)
    is_defined = (fewest >= MIN_VARYING_ROWS) & np.isfinite(correlations)
    return Correlations(np.where(is_defined, correlations, np.nan), np.clip(2 * fewest, 1, pair_counts))
