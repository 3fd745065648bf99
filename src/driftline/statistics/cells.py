"""Aligns the two sides' cells, so that any window is one array of counts beside the reference's."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.moments import Moments, compute_moments


@dataclass(frozen=True)
class CellSummary:
    """One side's rows of a cell table, without the missing values."""

    buckets: Ints
    cells: Ints
    lows: Floats
    highs: Floats
    counts: Ints

    @property
    def midpoints(self) -> Floats:
        """The middle of each cell's finite values."""
        lows, highs = (np.nan_to_num(edges, posinf=0, neginf=0) for edges in (self.lows, self.highs))
        return lows / 2 + highs / 2


class TimeBucketIndex:
    """Sums, cell by cell, the rows that lie in a range of time buckets."""

    def __init__(self, buckets: Ints, cell_indexes: Ints, cell_count: int) -> None:
        offsets = buckets - (buckets.min() if len(buckets) else 0)
        # NumPy sorts small integers in linear time.
        self.order = np.argsort(offsets.astype(np.min_scalar_type(offsets.max(initial=0))), kind="stable")
        self.buckets, self.cell_indexes, self.cell_count = (
            buckets[self.order],
            cell_indexes[self.order],
            cell_count,
        )

    def sum_range(self, first_bucket: int, last_bucket: int, weights: Floats | Ints | None = None) -> Floats:
        """Return each cell's number of rows, or their total weight, in the buckets from first to last."""
        rows = slice(*np.searchsorted(self.buckets, [first_bucket, last_bucket + 1]))
        selected = None if weights is None else weights[self.order[rows]]
        return np.bincount(self.cell_indexes[rows], selected, self.cell_count).astype(np.float64, copy=False)

    def locate(self, buckets: Ints) -> Ints:
        """Return the original indexes of the rows in these buckets, which are sorted."""
        if not len(buckets):
            return self.order[:0]
        rows = slice(*np.searchsorted(self.buckets, [buckets[0], buckets[-1] + 1]))
        return self.order[rows][np.isin(self.buckets[rows], buckets)]


def _index_cells(cells: Ints) -> tuple[Ints, Ints]:
    """Return the distinct cells in order, and each row's index among them."""
    # A numeric feature's cells are nearly consecutive, so marking them is faster than sorting.
    if not len(cells) or int(cells.max()) - int(cells.min()) > 4 * len(cells):
        return np.unique(cells, return_inverse=True)
    offsets = cells - cells.min()
    is_used = np.bincount(offsets) > 0
    return np.flatnonzero(is_used) + cells.min(), (is_used.cumsum() - 1)[offsets]


class AlignedCells:
    """The cells that either side occupies, in order."""

    def __init__(self, reference: CellSummary, production: CellSummary) -> None:
        self.cells, indexes = _index_cells(np.concatenate([reference.cells, production.cells]))
        cell_count = len(self.cells)
        self.lows, self.highs = np.full(cell_count, np.inf), np.full(cell_count, -np.inf)
        np.minimum.at(self.lows, indexes, np.concatenate([reference.lows, production.lows]))
        np.maximum.at(self.highs, indexes, np.concatenate([reference.highs, production.highs]))
        self.reference, self.production = reference, production
        self.reference_indexes, self.production_indexes = np.split(indexes, [len(reference.cells)])
        self.reference_counts = self.align_reference(reference.counts)
        self.reference_midpoints = self.align_reference(reference.midpoints)
        self.reference_highs = self.align_reference(reference.highs)
        self.production_index = TimeBucketIndex(production.buckets, self.production_indexes, cell_count)
        with np.errstate(over="ignore"):
            self.production_mass = production.midpoints * production.counts

    @cached_property
    def is_finite(self) -> Mask:
        """Whether each cell has only finite values."""
        is_finite: Mask = np.isfinite(self.lows) & np.isfinite(self.highs)
        return is_finite

    @cached_property
    def reference_moments(self) -> Moments:
        """The moments of the reference's finite values."""
        return compute_moments(self.reference_midpoints, self.reference_counts * self.is_finite)

    def locate_production(self, first_bucket: int, last_bucket: int) -> tuple[Floats, Floats]:
        """Return production's count in each cell in these buckets, and the mean of its midpoints there."""
        counts = self.count_production(first_bucket, last_bucket)
        mass = self.production_index.sum_range(first_bucket, last_bucket, self.production_mass)
        return counts, mass / np.maximum(counts, 1)

    def with_rolling_baseline(self, buckets: Ints) -> Self:
        """Return these cells with production's rows in `buckets` as the reference."""
        cells, rows = copy.copy(self), self.production_index.locate(buckets)
        counts, mass = (
            np.bincount(self.production_indexes[rows], weights[rows], len(self.cells)).astype(np.float64)
            for weights in (self.production.counts, self.production_mass)
        )
        cells.reference_highs = np.full(len(self.cells), -np.inf)
        np.maximum.at(cells.reference_highs, self.production_indexes[rows], self.production.highs[rows])
        vars(cells).pop("reference_moments", None)
        cells.reference_counts, cells.reference_midpoints = counts, mass / np.maximum(counts, 1)
        return cells

    def align_reference(self, values: Floats | Ints) -> Floats:
        """Return one value per reference cell as one per aligned cell, with 0 elsewhere."""
        aligned = np.zeros(len(self.cells))
        aligned[self.reference_indexes] = values
        return aligned

    def count_production(self, first_bucket: int, last_bucket: int) -> Floats:
        """Return production's count in each cell, in the buckets from first to last."""
        return self.production_index.sum_range(first_bucket, last_bucket, self.production.counts)
