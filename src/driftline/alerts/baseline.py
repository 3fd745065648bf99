"""Learns from the reference's own windows how much a feature ordinarily varies."""

import copy
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from driftline.alerts.effects import CellCounts
from driftline.alerts.reference_windows import MIN_SAMPLED_ROWS, ReferenceWindows, select_evenly
from driftline.alerts.rules import NEW_CATEGORIES, OUT_OF_RANGE, AlertRule
from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.cells import AlignedCells, TimeBucketIndex
from driftline.statistics.distances import (
    compute_distances,
    compute_excess_variation,
    compute_paired_distances,
    to_vectors,
)

CALIBRATION_WINDOWS = 150
# Windows are compared with each other on this many quantile bins, or on at most this many categories.
QUANTILE_BINS, MAX_CATEGORY_BINS = 64, 500
# A feature follows a cycle if windows at the same phase are at most this fraction as far apart as others.
CYCLE_DISTANCE_RATIO = 0.75
# A window's variation is learnt from those that have at least this fraction of its rows, or of the median.
MIN_SIZE_RATIO = 0.25
# Independent windows' squared distances exceed half their squared steps by up to this factor.
STEP_MARGIN = 1.3


@dataclass(frozen=True)
class BaselineRows:
    """Rows of the reference, or counts of them. The index after the last cell is for missing values."""

    buckets: Ints
    cell_indexes: Ints
    counts: Ints | None = None


class FeatureBaseline:
    """One feature in the reference's windows."""

    def __init__(
        self, windows: ReferenceWindows, cells: AlignedCells, rows: BaselineRows, is_ordered: bool
    ) -> None:
        self.cells, self.rows, self.is_ordered = cells, rows, is_ordered
        self.index = TimeBucketIndex(rows.buckets, rows.cell_indexes, len(cells.cells) + 1)
        self.pooled_counts = np.bincount(rows.cell_indexes, rows.counts, self.index.cell_count).astype(
            np.float64
        )
        self.bins = self._assign_bins()

        by_bin = TimeBucketIndex(rows.buckets, self.bins[rows.cell_indexes], int(self.bins.max()) + 1)
        counts = np.array(
            [
                by_bin.sum_range(first, first + windows.span - 1, rows.counts)
                for first in windows.first_buckets
            ]
        )
        has_rows = counts.sum(axis=1) >= MIN_SAMPLED_ROWS
        self.windows = replace(windows, first_buckets=windows.first_buckets[has_rows])
        self.counts = counts[has_rows]
        self._by_size: dict[int, Self] = {}
        self._min_size = 0.0
        self._effect_sizes: dict[AlertRule, Floats] = {}
        self._cell_counts: dict[int, CellCounts] = {}

    def select_comparable(self, size_ratio: float) -> Self:
        """Return the baseline for a window with `size_ratio` times the reference's rows.

        The scores of a much smaller window reflect its size rather than the feature.
        """
        median = self._median_size
        # Rounding to a power of 2 bounds the number of baselines.
        level = min(0, round(math.log2(max(size_ratio * self.pooled_counts.sum(), 1) / median)))
        if level not in self._by_size:
            self._by_size[level] = baseline = copy.copy(self)
            baseline._min_size, baseline._effect_sizes = MIN_SIZE_RATIO * median * 2**level, {}
        return self._by_size[level]

    def find_nearest(self, window: Floats, missing_count: float, first_bucket: int) -> tuple[float, int]:
        """Return the distance to the most similar non-overlapping window, and that window's first bucket."""
        counts = np.bincount(self.bins, np.append(window, missing_count)).astype(np.float64)
        distances = self._compute_distances(self._to_vectors(counts[None]), self._vectors)
        distances[:, np.abs(self.windows.first_buckets - first_bucket) < self.windows.span] = np.inf
        distances = self._restrict_to_phase(distances, np.array([first_bucket]))[0]
        return float(distances.min()), int(self.windows.first_buckets[distances.argmin()])

    def lacks_season(self, first_bucket: int) -> bool:
        """Return whether the reference has no windows on both sides of this time of year."""
        return not self._get_season_mask(np.array([first_bucket])).any()

    @cached_property
    def ordinary_distances(self) -> Floats:
        """The scores of the reference's windows against data that does not contain them."""
        indexes, distances = self._indexes, self._calibration_distances
        nearest = self._restrict_to_phase(distances, self.windows.first_buckets[indexes]).min(axis=1)
        pooled = compute_paired_distances(
            self._vectors[indexes], self._to_vectors(self._rest), self.is_ordered
        )
        scores: Floats = np.fmin(nearest, pooled)
        return scores[np.isfinite(scores)]

    @cached_property
    def excess_variation(self) -> float:
        """How far windows are from the rest of the reference, beyond what noise explains.

        Noise is sampling error, or the steps between neighbours if those are smaller, as in a timetable.
        """
        windows, rest = (
            each[:, :-1] if self.is_ordered else each for each in (self.counts[self._indexes], self._rest)
        )
        has_values, steps = (
            windows.any(axis=1) & rest.any(axis=1),
            self.list_step_distances(self.windows.span, self._is_comparable),
        )
        if not has_values.any():
            return math.inf
        # A step has the noise of two windows.
        max_noise = STEP_MARGIN * float((steps**2).mean()) / 2 if len(steps) else math.inf
        return compute_excess_variation(windows[has_values], rest[has_values], self.is_ordered, max_noise)

    @cached_property
    def missing_shares(self) -> Floats:
        """Each window's share of missing values."""
        counts = self.counts[self._is_comparable]
        shares: Floats = counts[:, -1] / counts.sum(axis=1)
        return shares

    def list_cell_shares(self, cell_index: int) -> Floats:
        """Return each window's share of its values in one cell."""
        is_inside, firsts = (
            self.rows.cell_indexes == cell_index,
            self.windows.first_buckets[self._is_comparable],
        )
        order = np.argsort(buckets := self.rows.buckets[is_inside])
        weights = np.ones(len(order)) if self.rows.counts is None else self.rows.counts[is_inside][order]
        before, bounds = (
            np.append(0, weights.cumsum()),
            buckets[order].searchsorted([firsts, firsts + self.windows.span]),
        )
        shares: Floats = (before[bounds[1]] - before[bounds[0]]) / np.maximum(
            self.counts[self._is_comparable, :-1].sum(axis=1), 1
        )
        return shares

    def list_step_distances(self, bucket_count: int, is_selected: Mask | slice = slice(None)) -> Floats:
        """Return the distances between the windows that start `bucket_count` buckets apart."""
        firsts, vectors = self.windows.first_buckets[is_selected], self._vectors[is_selected]
        _, earlier, later = np.intersect1d(firsts + bucket_count, firsts, return_indices=True)
        distances = compute_paired_distances(vectors[earlier], vectors[later], self.is_ordered)
        return distances[~np.isnan(distances)]

    def list_effect_sizes(self, rule: AlertRule) -> Floats:
        """Return the rule's effect in the reference's windows, each against the rest of it."""
        assert rule.measure
        if rule not in self._effect_sizes:
            firsts = self._measured_first_buckets
            sizes = np.zeros(max(len(firsts), 1))
            for index in np.flatnonzero(self._may_have_effect(rule, firsts)):
                sizes[index] = rule.measure(self._count_cells(int(firsts[index]))).size
            self._effect_sizes[rule] = sizes
        return self._effect_sizes[rule]

    @cached_property
    def _median_size(self) -> float:
        return float(np.median(self.counts.sum(axis=1)))

    @cached_property
    def _measured_first_buckets(self) -> Ints:
        """The first buckets of the windows that have some of the reference's values, but not all."""
        value_counts = self.counts[self._indexes, :-1].sum(axis=1)
        is_measured = (value_counts > 0) & (value_counts < self.pooled_counts[:-1].sum())
        firsts: Ints = self.windows.first_buckets[self._indexes][is_measured]
        return firsts

    def _count_cells(self, first_bucket: int) -> CellCounts:
        if first_bucket not in self._cell_counts:
            last_bucket = first_bucket + self.windows.span - 1
            window = self.index.sum_range(first_bucket, last_bucket, self.rows.counts)[:-1]
            self._cell_counts[first_bucket] = CellCounts(
                window, self.pooled_counts[:-1] - window, self.cells.lows
            )
        return self._cell_counts[first_bucket]

    def _may_have_effect(self, rule: AlertRule, first_buckets: Ints) -> Mask:
        """New categories need a window with all rows of some cell, and outliers those of an outer cell."""
        cell_indexes = np.flatnonzero(self.pooled_counts[:-1])
        if rule not in (OUT_OF_RANGE, NEW_CATEGORIES) or not len(cell_indexes):
            return np.ones(len(first_buckets), bool)
        bounds = np.iinfo(np.int64)
        earliest, latest = (np.full(self.index.cell_count, each) for each in (bounds.max, bounds.min))
        np.minimum.at(earliest, self.rows.cell_indexes, self.rows.buckets)
        np.maximum.at(latest, self.rows.cell_indexes, self.rows.buckets)
        cell_indexes = cell_indexes[[0, -1]] if rule.is_ordered else cell_indexes
        # The windows that have a whole cell start between these two bounds.
        lows, highs = latest[cell_indexes] - self.windows.span + 1, earliest[cell_indexes]
        lows, highs = np.sort(lows[lows <= highs]), np.sort(highs[lows <= highs])
        has_whole_cell: Mask = lows.searchsorted(first_buckets, "right") > highs.searchsorted(first_buckets)
        return has_whole_cell

    @cached_property
    def _is_comparable(self) -> Mask:
        is_comparable: Mask = self.counts.sum(axis=1) >= self._min_size
        return is_comparable

    @cached_property
    def _indexes(self) -> Ints:
        """The indexes of the windows from which variation is learnt."""
        indexes = np.flatnonzero(self._is_comparable)
        return indexes[select_evenly(len(indexes), CALIBRATION_WINDOWS)]

    @cached_property
    def _rest(self) -> Floats:
        rest: Floats = np.bincount(self.bins, self.pooled_counts) - self.counts[self._indexes]
        return rest

    def _assign_bins(self) -> Ints:
        """Return each cell's coarser bin. The last bin is for missing values."""
        counts = self.cells.reference_counts
        if self.is_ordered:
            through, shares = counts.cumsum() / counts.sum(), counts / counts.sum()
            # Mid-ranks give a dominant value a bin of its own.
            bins = np.ceil(QUANTILE_BINS * (through - shares / 2)).astype(np.int64) + (through - shares >= 1)
        else:
            ranks = np.argsort(np.argsort(-counts, kind="stable"))
            bins = np.minimum(ranks, min(MAX_CATEGORY_BINS, int(np.count_nonzero(counts))))
        return np.append(bins, bins.max() + 1)

    def _to_vectors(self, counts: Floats) -> Floats:
        return to_vectors(counts, self.is_ordered)

    @cached_property
    def _vectors(self) -> Floats:
        return self._to_vectors(self.counts)

    def _compute_distances(self, vectors: Floats, others: Floats) -> Floats:
        return compute_distances(vectors, others, self.is_ordered)

    @cached_property
    def _calibration_distances(self) -> Floats:
        """The distances of some windows to those that neither overlap nor touch them."""
        firsts = self.windows.first_buckets
        distances = self._compute_distances(self._vectors[self._indexes], self._vectors)
        distances[np.abs(firsts[self._indexes, None] - firsts) < 2 * self.windows.span] = np.inf
        return distances

    def _get_season_mask(self, first_buckets: Ints) -> Mask:
        """Return which windows share each given one's season, or none if they are all on one side of it."""
        offsets = self.windows.get_year_offsets(first_buckets)
        is_covered = (offsets >= 0).any(axis=1, keepdims=True) & (offsets <= 0).any(axis=1, keepdims=True)
        in_season: Mask = ~np.isnan(offsets) & is_covered
        return in_season

    def _list_cycle_masks(self, first_buckets: Ints) -> list[Mask]:
        return [*self.windows.list_phase_masks(first_buckets), self._get_season_mask(first_buckets)]

    @cached_property
    def _follows_cycles(self) -> list[bool]:
        distances, follows = self._calibration_distances, []
        for in_phase in self._list_cycle_masks(self.windows.first_buckets[self._indexes]):
            near, far = (distances[np.isfinite(distances) & mask] for mask in (in_phase, ~in_phase))
            follows.append(bool(len(near) and len(far) and near.mean() < CYCLE_DISTANCE_RATIO * far.mean()))
        return follows

    def _restrict_to_phase(self, distances: Floats, first_buckets: Ints) -> Floats:
        """A feature that follows a cycle may only resemble its own phase, where the reference has that."""
        for follows, in_phase in zip(
            self._follows_cycles, self._list_cycle_masks(first_buckets), strict=True
        ):
            if follows:
                is_covered = (in_phase & np.isfinite(distances)).any(axis=1, keepdims=True)
                distances = np.where(in_phase | ~is_covered, distances, np.inf)
        return distances
