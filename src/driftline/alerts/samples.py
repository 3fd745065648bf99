"""A monitor's sampled rows, and the histories that they fill. Each side is read only when it is needed."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache

import numpy as np

from driftline.alerts.clusters import MonitorClusters
from driftline.alerts.history import MIN_WINDOW_ROWS, History
from driftline.alerts.policy import POLICY
from driftline.config.columns import Role
from driftline.planning.context import count_neighbour_buckets
from driftline.planning.plan import WHOLE_TABLE, Monitor, Window
from driftline.planning.sampling import PRODUCTION_ROWS_PER_BUCKET, Sample
from driftline.statistics.arrays import Floats, Ints, Mask

# A segment that has rows in more than this share of the reference's windows is expected in every window.
MIN_PRESENT_SHARE = 0.98


class MonitorSamples:
    """The two samples, and what follows from them for all features alike."""

    def __init__(
        self, monitor: Monitor, read_reference: Callable[[], Sample], read_production: Callable[[], Sample]
    ) -> None:
        self.monitor, self._read_reference, self._read_production = monitor, read_reference, read_production
        self.get_reference_history = cache(
            lambda span: History.from_times(monitor.schedule, self.reference.seconds, span)
        )
        self._get_production_history = cache(self._cut_production)
        self._get_rows = cache(self._locate_rows)
        self.get_window_rows = lru_cache(1)(self._select_window_rows)
        self.clusters = MonitorClusters(monitor, lambda: self.reference, self.get_window_rows)

    @cached_property
    def reference(self) -> Sample:
        """The reference's sample."""
        return self._read_reference()

    @cached_property
    def production(self) -> Sample:
        """The sample of every production bucket in this run, and of the history before them."""
        return self._read_production()

    def with_baseline(self, buckets: Ints | range | None) -> MonitorSamples:
        """Return the samples with production's rows in `buckets` as the reference. None changes nothing."""
        if buckets is None:
            return self

        def read_baseline() -> Sample:
            selected = np.asarray(buckets, int)
            selected = selected[~self.monitor.schedule.get_ignored_mask(selected)]
            return self.production[self._locate_buckets(selected, PRODUCTION_ROWS_PER_BUCKET)]

        return MonitorSamples(self.monitor, read_baseline, lambda: self.production)

    def get_history(self, window: Window, span: int) -> History:
        """Return the windows of `span` buckets from which `window` learns, whether they alerted or not."""
        if not self.monitor.history_buckets:
            return self.get_reference_history(span)
        return self._get_production_history(window.first_bucket, window.window_id, span)

    def locate_window(self, history: History, start: float, segment_id: int = WHOLE_TABLE) -> Ints:
        """Return the indexes, in `get_sample(history)`, of the rows of the window from `start`."""
        return self._get_rows(history.source != "reference", start, start + history.length, segment_id)

    def get_sample(self, history: History) -> Sample:
        """Return the sample that has the rows of a history."""
        return self.reference if history.source == "reference" else self.production

    def get_segment_mask(self, values: Floats, segment_id: int) -> Mask:
        """Return which rows of sampled `values` are in a segment."""
        indexes = [column.index for column in self.monitor.list_columns(Role.SEGMENT)]
        in_segment: Mask = (values[:, indexes] == segment_id).any(axis=1) | (segment_id == WHOLE_TABLE)
        return in_segment

    def is_always_present(self, segment_id: int, window: Window) -> bool:
        """Return whether nearly all windows of the history, if it has enough, hold rows of the segment."""
        history = self.get_reference_history(window.occupied_span)
        is_present = [len(self.locate_window(history, start, segment_id)) > 0 for start in history.starts]
        return not history.is_sufficient or bool(np.mean(is_present) > MIN_PRESENT_SHARE)

    def _select_window_rows(self, window: Window) -> Sample:
        if not self.monitor.schedule.has_time:
            return self.production
        return self.production[self._locate_buckets(np.arange(window.first_bucket, window.window_id + 1))]

    def _cut_production(self, first_bucket: int, last_bucket: int, span: int) -> History:
        monitor, schedule = self.monitor, self.monitor.schedule
        buckets = np.arange(first_bucket - monitor.history_buckets, first_bucket)
        row_counts = monitor.volume.count_rows(buckets)
        history = History.from_counts(schedule, buckets, row_counts, span)
        if history.is_sufficient:
            radius = count_neighbour_buckets(monitor) * schedule.bucket_seconds
            return replace(history, source="production", radius=radius)
        length = schedule.window.mean_seconds // POLICY.part_count
        end, count = schedule.get_bucket_start(last_bucket + 1), POLICY.part_count * POLICY.min_windows
        starts = end - length * np.arange(count, 0, -1, dtype=np.float64)
        parts = History(starts, length, np.zeros(count, bool), "parts", length)
        sizes = np.array([len(self.locate_window(parts, start)) for start in starts])
        return parts.select_windows(sizes >= MIN_WINDOW_ROWS)

    def _locate_rows(self, is_production: bool, start: float, end: float, segment_id: int) -> Ints:
        sample = self.production if is_production else self.reference
        if segment_id != WHOLE_TABLE:
            rows = self._get_rows(is_production, start, end, WHOLE_TABLE)
            return rows[self.get_segment_mask(sample.values[rows], segment_id)]
        order, seconds = sample.time_order
        rows = np.sort(order[slice(*seconds.searchsorted([start, end]))])
        if not is_production:
            return rows
        first, last = self.monitor.schedule.get_buckets(np.array([start, end - 1])).astype(np.int64)
        return self._thin_rows(rows, np.arange(first, last + 1), self.monitor.history_rows_per_bucket)

    def _locate_buckets(self, buckets: Ints, row_count: int | None = None) -> Ints:
        """Return the indexes of production's sampled rows in `buckets`, in the order of their draws."""
        order, seconds = self.production.time_order
        schedule = self.monitor.schedule
        starts, stops = seconds.searchsorted(
            schedule.origin + schedule.bucket_seconds * np.array([buckets, buckets + 1])
        )
        rows = np.sort(np.concatenate([order[:0], *(order[a:b] for a, b in zip(starts, stops, strict=True))]))
        return self._thin_rows(rows, buckets, row_count) if row_count else rows

    def _thin_rows(self, rows: Ints, buckets: Ints, row_count: int) -> Ints:
        """Keep the rows within the rate that gives the largest of `buckets` `row_count` rows."""
        rate = row_count / self.monitor.volume.count_rows(buckets).max(initial=1)
        return rows[self.production.draws[rows] < rate]
