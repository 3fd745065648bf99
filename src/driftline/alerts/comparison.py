"""What the rules read of one feature in one segment and window: its score, its cells and its history."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from driftline.alerts.baseline import Baseline, fit_baseline
from driftline.alerts.column_history import ColumnHistory
from driftline.alerts.descriptions import ChangeDescriber
from driftline.alerts.effects import CellCounts
from driftline.alerts.history import History
from driftline.alerts.recent_windows import RecentWindows
from driftline.alerts.samples import MonitorSamples
from driftline.alerts.suppressors import Candidate
from driftline.alerts.tracker import AlertTracker
from driftline.planning.plan import Window
from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.cells import AlignedCells

# A partly empty window's span is rounded up to one of this many lengths, which bounds the baselines fitted.
SPAN_STEPS = 12
# Windows are compared with each other on this many quantile bins, or on at most this many categories.
QUANTILE_BINS, MAX_CATEGORY_BINS = 64, 200


@dataclass(frozen=True)
class Score:
    """The columns of int_drift__scores that alerts read."""

    feature_id: int
    segment_id: int
    window_id: int
    status: str
    drift_score: float | None
    drift_detected: bool | None
    reference_rows: int
    production_rows: int
    reference_missing_share: float | None
    production_missing_share: float | None
    reference_unreadable_share: float | None
    unreadable_share: float | None


class FeatureSeries:
    """One feature in one segment, in all windows of a run."""

    def __init__(
        self, samples: MonitorSamples, describer: ChangeDescriber, segment_id: int, tracker: AlertTracker
    ) -> None:
        self.samples, self.describer, self.tracker = samples, describer, tracker
        self.monitor, self.feature, self.segment_id = samples.monitor, describer.feature, segment_id
        self.values = ColumnHistory(samples, self.feature.column.index, segment_id)
        # What has been fitted on the reference's windows, which all of production's windows share.
        self.fitted: dict[tuple[object, ...], object] = {}


@dataclass(frozen=True, eq=False)
class Comparison:
    """One window against the rows that alerts take as the reference. Its history is read on first use."""

    series: FeatureSeries
    score: Score
    window: Window
    cells: AlignedCells | None
    # The buckets of a rolling baseline.
    baseline_buckets: Ints | None = None

    @property
    def is_ordered(self) -> bool:
        """Whether the feature's values have an order."""
        return self.series.feature.type.is_ordered

    @cached_property
    def span(self) -> int:
        """The number of buckets that the window's rows cover, roughly."""
        step = math.ceil(self.window.span / SPAN_STEPS)
        return min(self.window.span, math.ceil(self.window.occupied_span / step) * step)

    @cached_property
    def recent(self) -> RecentWindows:
        """The cells of the window and of those before it."""
        assert self.cells
        return RecentWindows(self.cells, self.window, self.series.tracker)

    @cached_property
    def counts(self) -> CellCounts:
        """The window's and the reference's rows by cell."""
        assert self.cells
        return CellCounts(self.recent.count_window(0), self.cells.reference_counts, self.cells.lows)

    @cached_property
    def history(self) -> History:
        """The windows from which this one learns."""
        history = self.series.samples.get_history(self.window, self.span)
        return self.series.tracker.mark_history(history)

    @cached_property
    def design_effects(self) -> tuple[float, float]:
        """The number of rows that count as one, in the reference and in the window."""
        return self.series.samples.clusters.estimate_design_effects(self.series.feature, self.window)

    @cached_property
    def baseline(self) -> Baseline | None:
        """The baseline of the whole distribution, on coarser bins than the cells."""
        return self.fit_once(("distribution",), self._fit_distribution)

    def fit_once[T](self, key: tuple[object, ...], fit: Callable[[], T]) -> T:
        """Return the result of `fit`, which is kept under `key` if the history is the reference's."""
        if self.history.source != "reference":
            return fit()
        if (key := (*key, self.span)) not in self.series.fitted:
            self.series.fitted[key] = fit()
        return cast(T, self.series.fitted[key])

    def create_candidate(self, baseline: Baseline, counts: Floats) -> Candidate:
        """Return the window as suppressors see it. `counts` is in the bins of `baseline`."""
        schedule, buckets = self.series.monitor.schedule, self.baseline_buckets
        firsts = schedule.get_buckets(baseline.history.starts)
        in_baseline = (
            None if buckets is None else np.isin([firsts, firsts + self.span - 1], buckets).all(axis=0)
        )
        start = schedule.get_bucket_start(self.window.window_id - self.span + 1)
        return Candidate(baseline, counts, start, in_baseline)

    def count_bins(self, counts: Floats) -> Floats:
        """Return counts by cell as counts in the bins of `baseline`."""
        indexes, bins = self.bin_cell_indexes, self._bins
        return np.bincount(bins, counts, len(indexes) + 1).astype(np.float64)

    @cached_property
    def bin_cell_indexes(self) -> Ints:
        """Each bin's category, or its highest cell. One more bin has all other cells."""
        counts = self.counts.reference
        seen = np.flatnonzero(counts)
        if not self.is_ordered:
            return seen[np.argsort(-counts[seen], kind="stable")[:MAX_CATEGORY_BINS]]
        # Mid-ranks give a dominant value a bin of its own.
        ranks = np.ceil(QUANTILE_BINS * (counts[seen].cumsum() - counts[seen] / 2) / counts.sum())
        return seen[np.diff(ranks, append=np.inf) > 0]

    @cached_property
    def _bins(self) -> Ints:
        indexes, cell_count = self.bin_cell_indexes, len(self.counts.reference)
        if self.is_ordered:
            return indexes.searchsorted(np.arange(cell_count))
        bins = np.full(cell_count, len(indexes))
        bins[indexes] = np.arange(len(indexes))
        return bins

    def _fit_distribution(self) -> Baseline | None:
        if not self.history.is_sufficient:
            return None
        assert self.cells
        highs = lows = self.cells.reference_highs[self.bin_cell_indexes]
        if self.is_ordered:
            lows = np.append(-np.inf, np.nextafter(highs[:-1], np.inf))
        counts = self.series.values.count_ranges(self.history, lows, highs)
        return fit_baseline(self.history, counts, self.count_bins(self.counts.reference), self.is_ordered)
