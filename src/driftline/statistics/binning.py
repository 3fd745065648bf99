"""Quantile binning, which turns a column into the small integers that the trees split on."""

import numpy as np
from numpy.typing import NDArray

from driftline.statistics.arrays import Floats

type Bins = NDArray[np.uint8]

MISSING_BIN = 0
# Resolves a change in 2% of the rows. The cost of finding a split is proportional to it.
MAX_BIN_COUNT = 64
MIN_BIN_COUNT = 16
# On small samples, finer bins than this would cost time and add no splits that a leaf could hold.
ROWS_PER_BIN = 16


def choose_bin_count(row_count: int) -> int:
    """Return the number of bins for a sample, including `MISSING_BIN`."""
    return min(MAX_BIN_COUNT, max(MIN_BIN_COUNT, row_count // ROWS_PER_BIN))


def compute_edges(values: Floats, bin_count: int) -> Floats:
    """Return inclusive upper edges for `bin_count` bins, of which the first and the last have none."""
    present = np.sort(values[~np.isnan(values)])
    distinct, edge_count = np.unique(present), bin_count - 2
    if len(distinct) <= edge_count:
        return distinct
    return np.unique(present[np.arange(edge_count) * len(present) // edge_count])


def assign_bins(values: Floats, edges: Floats) -> Bins:
    """Return `MISSING_BIN` for NaN, and otherwise 1 plus the number of `edges` below the value."""
    return np.where(np.isnan(values), MISSING_BIN, edges.searchsorted(values) + 1).astype(np.uint8)
