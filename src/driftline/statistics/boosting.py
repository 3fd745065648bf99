"""Histogram gradient boosting with logistic loss, on one thread.

scikit-learn's equivalent keeps its trees private. These are needed as data: for the SQL expansion of the
density ratio, and to evaluate only the affected trees when a column is permuted.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.binning import Bins

TREE_COUNT = 30
LEARNING_RATE = 0.25
# Enough for interactions of two or three columns, and few enough to expand to SQL.
LEAF_COUNT = 8
SPLIT_COUNT = LEAF_COUNT - 1
# A leaf needs a tenth of the training rows, within these bounds.
MIN_LEAF_ROWS_RANGE = (2, 30)
# Added to a leaf's Hessian, which keeps the value of a leaf with rows of only one side bounded.
L2_REGULARIZATION = 1.0
# The threshold of the splits that a smaller tree does not use. It exceeds every bin index.
UNSPLIT = 255
# A row's histogram weight is COUNT_UNIT + residual, so one pass sums both the count and the residuals.
# Rounding residuals to RESIDUAL_UNIT makes those sums exact, and so independent of the row order.
COUNT_UNIT = 2.0**18
RESIDUAL_UNIT = 2.0**-16


@dataclass(frozen=True)
class BoostedTrees:
    """Decision trees, one per array row, each a sequence of splits.

    Every row starts in leaf 0. Split i moves the rows of leaf `parents[i]` whose bin in `columns[i]` exceeds
    `thresholds[i]` to leaf i + 1. A row's `leaves` sum to its log-odds, less that of the training labels.
    """

    parents: NDArray[np.uint8]
    columns: Ints
    thresholds: Bins
    leaves: Floats

    @classmethod
    def fit(cls, bins: Bins, labels: Mask, bin_count: int) -> Self:
        """Fit to `bins`, of shape (columns, rows), and `labels` that include both classes."""
        grower, shape = _TreeGrower(bins, bin_count), (TREE_COUNT, SPLIT_COUNT)
        parents, columns = np.zeros(shape, np.uint8), np.zeros(shape, np.int64)
        thresholds, leaves = np.full(shape, UNSPLIT, np.uint8), np.zeros((TREE_COUNT, LEAF_COUNT))
        odds = np.full(len(labels), labels.sum() / (~labels).sum())
        for tree in range(TREE_COUNT):
            probabilities = np.rint(odds / (1 + odds) / RESIDUAL_UNIT) * RESIDUAL_UNIT
            residuals = labels - probabilities
            for index, split in enumerate(grower.grow_tree(residuals)):
                parents[tree, index], columns[tree, index], thresholds[tree, index] = split
            row_leaves = _find_leaves(bins, parents[tree], columns[tree], thresholds[tree])
            hessians = np.bincount(row_leaves, probabilities * (1 - probabilities), LEAF_COUNT)
            residual_sums = np.bincount(row_leaves, residuals, LEAF_COUNT)
            leaves[tree] = LEARNING_RATE * residual_sums / (hessians + L2_REGULARIZATION)
            odds *= np.exp(leaves[tree])[row_leaves]
        return cls(parents, columns, thresholds, leaves)

    def get_used_columns(self) -> Ints:
        """Return the columns that some tree splits on."""
        return np.unique(self.columns[self.thresholds != UNSPLIT])

    def find_trees(self, column: int) -> Ints:
        """Return the indices of the trees that split on `column`."""
        return np.flatnonzero(((self.columns == column) & (self.thresholds != UNSPLIT)).any(axis=1))

    def evaluate_trees(self, bins: Bins, trees: Ints | slice = slice(None)) -> Floats:
        """Return the leaf values of `trees`, of shape (trees, rows), for `bins` of shape (columns, rows)."""
        row_leaves = _find_leaves(bins, self.parents[trees], self.columns[trees], self.thresholds[trees])
        return self.leaves[trees].take(row_leaves + LEAF_COUNT * np.arange(len(row_leaves))[:, None])


def _find_leaves(bins: Bins, parents: NDArray[np.uint8], columns: Ints, thresholds: Bins) -> Ints:
    """Return each row's leaf index in one tree, or in each of several."""
    targets = (bins[columns] > thresholds[..., None]) * np.arange(1, LEAF_COUNT, dtype=np.uint8)[:, None]
    row_leaves = targets[..., 0, :]
    for split in range(1, SPLIT_COUNT):
        row_leaves = np.maximum(
            row_leaves, targets[..., split, :] * (row_leaves == parents[..., split, None])
        )
    return np.asarray(row_leaves, np.int64)


class _GrowingLeaf(NamedTuple):
    """A leaf's rows, their cumulative histogram of shape (columns, bins), and their best split."""

    rows: Ints
    histogram: Floats
    gain: float = 0
    column: int = 0
    threshold: int = UNSPLIT


class _TreeGrower:
    """Grows least-squares regression trees, best leaf first."""

    def __init__(self, bins: Bins, bin_count: int) -> None:
        self.bins, self.bin_count = bins, bin_count
        # The index of each value's cell in a flattened histogram, of shape (rows, columns).
        self.cells = np.ascontiguousarray(bins.T + np.arange(len(bins)) * bin_count)
        self.min_leaf_rows = int(np.clip(len(self.cells) // 10, *MIN_LEAF_ROWS_RANGE))

    def grow_tree(self, residuals: Floats) -> list[tuple[int, int, int]]:
        """Return the splits as (parent, column, threshold)."""
        weights = residuals + COUNT_UNIT
        leaves = [self._find_split(np.arange(len(weights)), self._build_histogram(self.cells, weights))]
        splits: list[tuple[int, int, int]] = []
        while True:
            parent, leaf = max(enumerate(leaves), key=lambda item: item[1].gain)
            if not leaf.gain:
                return splits
            splits.append((parent, leaf.column, leaf.threshold))
            if len(splits) == SPLIT_COUNT:
                return splits
            is_above = self.bins[leaf.column].take(leaf.rows) > leaf.threshold
            left_rows, right_rows = leaf.rows.compress(~is_above), leaf.rows.compress(is_above)
            # Scan the smaller child. The other child's histogram is the difference from the parent's.
            rows = min(left_rows, right_rows, key=len)
            scanned = self._build_histogram(self.cells.take(rows, axis=0), weights.take(rows))
            remainder = leaf.histogram - scanned
            left, right = (scanned, remainder) if rows is left_rows else (remainder, scanned)
            leaves[parent] = self._find_split(left_rows, left)
            leaves.append(self._find_split(right_rows, right))

    def _build_histogram(self, cells: Ints, weights: Floats) -> Floats:
        column_count = len(self.bins)
        sums = np.bincount(cells.ravel(), weights.repeat(column_count), column_count * self.bin_count)
        return sums.reshape(column_count, self.bin_count).cumsum(axis=1, dtype=np.float64)

    def _find_split(self, rows: Ints, histogram: Floats) -> _GrowingLeaf:
        """Return the leaf with the split that most reduces the squared error, or with a gain of 0."""
        count = len(rows)
        if count < 2 * self.min_leaf_rows:
            return _GrowingLeaf(rows, histogram)
        left_counts = np.rint(histogram * (1 / COUNT_UNIT))
        # Subtracting the mean weight removes both COUNT_UNIT and the mean residual.
        centered_sums = histogram - left_counts * (histogram[0, -1] / count)
        products = left_counts * (count - left_counts)
        # The product is below this exactly when a child has fewer than `min_leaf_rows`.
        products[products < self.min_leaf_rows * (count - self.min_leaf_rows)] = np.inf
        gains = np.square(centered_sums) / products
        column, threshold = divmod(int(gains.argmax()), self.bin_count)
        return _GrowingLeaf(rows, histogram, count * float(gains[column, threshold]), column, threshold)
