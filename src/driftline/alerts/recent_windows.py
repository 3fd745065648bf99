"""One feature's cells in a window and in the windows before it."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from driftline.alerts.tracker import AlertTracker
from driftline.planning.context import CONTEXT_SPANS
from driftline.planning.plan import Window
from driftline.statistics.arrays import Floats
from driftline.statistics.cells import AlignedCells

# A window alone and its two pooled periods share one probability of a false alert.
PERIOD_COUNT = 3


class RecentWindows:
    """A lag counts window lengths back from `window`."""

    def __init__(self, cells: AlignedCells, window: Window, tracker: AlertTracker) -> None:
        self.cells, self.window, self.tracker, self.monitor = cells, window, tracker, tracker.monitor
        self.count_window = cache(self._count_window)

    @cached_property
    def midpoints(self) -> Floats:
        """A value in each cell, which does not depend on the other windows that this run computes."""
        cells, window = self.cells, self.window
        _, own = cells.locate_production(window.first_bucket - self.tracker.context_buckets, window.window_id)
        return np.where(cells.reference_counts > 0, cells.reference_midpoints, own)

    def find_extremes(self, index: int) -> tuple[float, float]:
        """Return the window's lowest and highest value in a cell, or else the reference's highest."""
        cells = self.cells
        rows = cells.production_index.locate(np.arange(self.window.first_bucket, self.window.window_id + 1))
        rows = rows[cells.production_indexes[rows] == index]
        if not len(rows):
            return (float(cells.reference_highs[index]),) * 2
        return float(cells.production.lows[rows].min()), float(cells.production.highs[rows].max())

    def list_non_alerting_windows(self) -> Iterator[tuple[int, Floats]]:
        """Yield the lags and counts of the preceding windows that had enough rows and no alert."""
        for lag in range(1, CONTEXT_SPANS + 1) if self.monitor.schedule.has_time else ():
            counts = self.count_window(lag)
            if counts.sum() >= self.monitor.settings.min_rows and not self._has_alerted(lag):
                yield lag, counts

    def list_pooled_counts(self, is_open: bool) -> Iterator[Floats]:
        """Yield the counts of the last two and four windows together, without an incident that has ended."""
        pooled = self.count_window(0)
        # A rolling baseline already consists of the preceding windows.
        has_evidence = self.monitor.schedule.has_time and not self.monitor.is_rolling
        for lag in range(1, CONTEXT_SPANS + 1) if has_evidence else ():
            if not is_open and self._has_alerted(lag):
                return
            pooled = pooled + self.count_window(lag)
            if lag in (1, CONTEXT_SPANS) and pooled.sum() > self.count_window(0).sum():
                yield pooled

    def _has_alerted(self, lag: int) -> bool:
        return self.tracker.has_alert(self.window.window_id - lag * self.window.span)

    def _count_window(self, lag: int) -> Floats:
        bucket_count = lag * self.window.span
        first = self.window.first_bucket - min(bucket_count, self.tracker.context_buckets)
        return self.cells.count_production(first, self.window.window_id - bucket_count)
