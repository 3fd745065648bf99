"""A monitor's sampled rows. Each side is read only when something needs it."""

import math
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from driftline.alerts.reference_windows import ReferenceWindows
from driftline.config.columns import Role
from driftline.planning.plan import WHOLE_TABLE, Feature, Monitor, Window
from driftline.planning.sampling import CLASSIFIER_ROWS, PRODUCTION_ROWS_PER_BUCKET, Sample
from driftline.statistics.arrays import Ints

# A segment that has rows in more than this share of the reference's windows is expected in every window.
MIN_PRESENT_SHARE = 0.98


class MonitorSamples:
    """The two samples, and what follows from them for all features alike."""

    def __init__(
        self, monitor: Monitor, read_reference: Callable[[], Sample], read_production: Callable[[], Sample]
    ) -> None:
        self.monitor, self._read_reference, self._read_production = monitor, read_reference, read_production
        self.get_reference_windows = cache(
            lambda span: ReferenceWindows.from_times(monitor.schedule, self.reference.seconds, span)
        )
        self._entity = monitor.get_column(Role.ENTITY)

    @cached_property
    def reference(self) -> Sample:
        """The reference's sample."""
        return self._read_reference()

    @cached_property
    def production(self) -> Sample:
        """The sample of every production bucket in this run."""
        return self._read_production()

    def with_baseline(self, buckets: Ints | range | None) -> MonitorSamples:
        """Return the samples with production's rows in `buckets` as the reference. None changes nothing."""
        if buckets is None:
            return self

        def read_baseline() -> Sample:
            selected, production = np.asarray(buckets, int), self.production
            # Each bucket is sampled at the largest one's rate or above.
            rate = PRODUCTION_ROWS_PER_BUCKET / self.monitor.volume.count_rows(selected).max(initial=1)
            rows = self._locate_buckets(selected)
            return production[rows[production.draws[rows] < rate]]

        return MonitorSamples(self.monitor, read_baseline, lambda: self.production)

    def get_window_rows(self, window: Window) -> Sample:
        """Return the sampled production rows of a window."""
        if not self.monitor.schedule.has_time:
            return self.production
        return self.production[self._locate_buckets(np.arange(window.first_bucket, window.window_id + 1))]

    def _locate_buckets(self, buckets: Ints) -> Ints:
        """Return the indexes of production's sampled rows in `buckets`, in the order of their draws."""
        order, seconds = self.production.time_order
        schedule = self.monitor.schedule
        starts, stops = seconds.searchsorted(
            schedule.origin + schedule.bucket_seconds * np.array([buckets, buckets + 1])
        )
        return np.sort(np.concatenate([order[:0], *(order[a:b] for a, b in zip(starts, stops, strict=True))]))

    @cached_property
    def segment_rows(self) -> dict[int, Ints]:
        """The indexes of each segment's rows in the reference's sample."""
        rows = {WHOLE_TABLE: np.arange(len(self.reference))}
        for column in self.monitor.list_columns(Role.SEGMENT):
            values = self.reference.values[:, column.index]
            segment_ids, sizes = np.unique(values, return_counts=True)
            groups = np.split(np.argsort(values, kind="stable"), sizes.cumsum()[:-1])
            rows |= dict(zip(map(int, segment_ids), groups, strict=True))
        return rows

    def is_always_present(self, segment_id: int, span: int) -> bool:
        """Return whether nearly all of the reference's windows, if it has any, hold rows of the segment."""
        windows = self.get_reference_windows(span)
        if windows is None:
            return True
        buckets, firsts = (
            np.sort(windows.row_buckets[self.segment_rows.get(segment_id, [])]),
            windows.first_buckets,
        )
        return bool(
            (buckets.searchsorted(firsts + span) > buckets.searchsorted(firsts)).mean() > MIN_PRESENT_SHARE
        )

    def count_independent_units(self, feature: Feature, window: Window) -> tuple[float, float]:
        """Return each side's number of entities if the feature is constant per entity, or else infinity."""
        if feature.column.index not in self._constant_per_entity:
            return math.inf, math.inf
        return self._count_entities(self.reference), self._count_entities(self.get_window_rows(window))

    @cached_property
    def _constant_per_entity(self) -> set[int]:
        if self._entity is None:
            return set()
        values, entity_index = self.reference.values[:CLASSIFIER_ROWS], self._entity.index
        constant = set()
        for index in set(range(values.shape[1])) - {entity_index}:
            pairs = values[:, [entity_index, index]]
            pairs = pairs[~np.isnan(pairs).any(axis=1)]
            pairs = pairs[np.argsort(pairs[:, 0])]
            if not ((pairs[1:, 0] == pairs[:-1, 0]) & (pairs[1:, 1] != pairs[:-1, 1])).any():
                constant.add(index)
        return constant

    def _count_entities(self, sample: Sample) -> float:
        assert self._entity
        return max(1, len(np.unique(sample.values[:, self._entity.index], equal_nan=False)))
