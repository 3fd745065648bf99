"""What the ECDF summaries determine alone: a lower bound on D, and the Wasserstein distance.

A gap is i·m - j·n for i of n reference values and j of m production values. It is an integer, so comparing
two gaps involves no rounding.
"""

from dataclasses import dataclass

import numpy as np

from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.cells import AlignedCells

# From here on, distinct integers can round to one double.
MAX_EXACT_INTEGER = 2.0**53


@dataclass(frozen=True)
class GapBound:
    """The widest gap at a cell's edge, and the cells that could contain a wider one."""

    reference_count: int
    production_count: int
    widest_gap: int
    wasserstein_distance: float | None
    open_indexes: Ints
    # The gap just below each of those cells.
    gaps_below: Ints


class EcdfComparison:
    """Bounds the KS statistic of any window. From `rounded_from` on, a double stands for several values."""

    def __init__(self, cells: AlignedCells, rounded_from: float = np.inf) -> None:
        self.cells = cells
        self.reference = cells.reference_counts.astype(np.int64)
        self.reference_through = self.reference.cumsum()
        self.is_finite = cells.is_finite
        has_several_values = (cells.lows < cells.highs) | (
            self.is_finite & (np.abs(cells.lows) >= rounded_from)
        )
        # A cell hides no gap if it has one value, or values from one side only.
        self.mixed_indexes = np.flatnonzero(has_several_values & (self.reference > 0))

    def bound_gap(self, first_bucket: int, last_bucket: int) -> GapBound | None:
        """Return the bound for the window of these buckets, or None if a side has no values."""
        reference = self.reference
        production = self.cells.count_production(first_bucket, last_bucket).astype(np.int64)
        n, m = int(self.reference_through[-1]), int(production.sum())
        if not n or not m:
            return None
        gaps = self.reference_through * m - production.cumsum() * n
        widest = int(gaps[np.abs(gaps).argmax()])
        # At worst, all of one side's values in a cell precede all of the other's.
        shared = self.mixed_indexes[production[self.mixed_indexes] > 0]
        reach = np.maximum(gaps[shared] + production[shared] * n, reference[shared] * m - gaps[shared])
        opened = shared[reach > abs(widest)]
        mass = self.cells.production_index.sum_range(first_bucket, last_bucket, self.cells.production_mass)
        distance = compute_wasserstein_distance(
            self.cells.reference_midpoints,
            reference * self.is_finite * 1.0,
            mass / np.maximum(production, 1),
            production * self.is_finite * 1.0,
        )
        return GapBound(
            n, m, widest, distance, opened, gaps[opened] - reference[opened] * m + production[opened] * n
        )


def compute_wasserstein_distance(a: Floats, a_counts: Floats, b: Floats, b_counts: Floats) -> float | None:
    """Return the area between two ECDFs that each take one step per cell, at `a` and at `b`.

    The cells are in order, which saves the sorting and the import that scipy's function would cost.
    """
    if not a_counts.any() or not b_counts.any():
        return None
    used = np.flatnonzero(a_counts + b_counts)
    a, a_counts, b, b_counts = a[used], a_counts[used], b[used], b_counts[used]
    a, b = np.where(a_counts > 0, a, b), np.where(b_counts > 0, b, a)
    n, m = a_counts.sum(), b_counts.sum()
    gap_after = (a_counts.cumsum() * m - b_counts.cumsum() * n) / (n * m)
    gap_between = gap_after + np.where(a < b, b_counts / m, -a_counts / n)
    first, second = np.minimum(a, b), np.maximum(a, b)
    with np.errstate(over="ignore", invalid="ignore"):
        area = (np.abs(gap_between) * (second - first)).sum()
        area += (np.abs(gap_after[:-1]) * (first[1:] - second[:-1])).sum()
    return float(area) if np.isfinite(area) else None
