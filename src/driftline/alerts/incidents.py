"""Follows a check from window to window: what is still open, and what a rolling baseline leaves out."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from driftline.planning.context import count_context_buckets
from driftline.planning.plan import Monitor, Window
from driftline.statistics.arrays import Ints


class IncidentTracker:
    """Takes the windows in order. `kinds` has the kinds of the stored alerts, by the end of their window."""

    def __init__(self, monitor: Monitor, kinds: Mapping[int, frozenset[str]]) -> None:
        self.monitor, self.kinds = monitor, dict(kinds)
        self.context_buckets = count_context_buckets(monitor)

    def record_kinds(self, window: Window, kinds: Iterable[str]) -> None:
        """Note the kinds of a window's alerts, unless its stored ones stay."""
        if window.is_stored and (listed := frozenset(kinds)):
            self.kinds.setdefault(window.end, listed)

    def include_alerts(self, other: IncidentTracker) -> None:
        """Let another check's alerts stand for this one's, as a feature's do for its segments'."""
        self.kinds |= other.kinds

    def get_open_kinds(self, window: Window) -> frozenset[str]:
        """Return the kinds that alerted in the preceding window that had enough rows."""
        volume = self.monitor.volume
        if self.kinds:
            for index in range(int(volume.ends.searchsorted(window.end)) - 1, -1, -1):
                if volume.sizes[index] >= self.monitor.settings.min_rows:
                    return self.kinds.get(int(volume.ends[index]), frozenset())
        return frozenset()

    def has_alert(self, last_bucket: int) -> bool:
        """Return whether the first window that reaches `last_bucket` has alerted."""
        volume = self.monitor.volume
        return int(volume.ends[volume.last_buckets.searchsorted(last_bucket)]) in self.kinds

    def select_baseline(self, window: Window) -> Ints | None:
        """Return the newest buckets before a window that were in no incident, as many as its baseline has.

        The result is None for a fixed reference.
        """
        if window.baseline is None:
            return None
        volume, baseline = self.monitor.volume, np.array(window.baseline, int)
        candidates = np.arange(
            window.first_bucket - self.monitor.schedule.baseline_horizon, window.first_bucket
        )
        for index in self._list_incident_windows(window):
            candidates = candidates[
                (candidates < volume.first_buckets[index]) | (candidates > volume.last_buckets[index])
            ]
        candidates = candidates[max(0, len(candidates) - len(baseline)) :]
        return (
            candidates if volume.count_rows(candidates).sum() >= self.monitor.settings.min_rows else baseline
        )

    def _list_incident_windows(self, window: Window) -> list[int]:
        """Return the indexes of the earlier alerting windows, without those that are now the new level."""
        schedule, ends = self.monitor.schedule, self.monitor.volume.ends
        assert schedule.previous
        max_length = math.ceil(schedule.previous.mean_seconds / schedule.step.mean_seconds)
        indexes: list[int] = []
        length = 0
        for index in np.flatnonzero(np.isin(ends, list(self.kinds)) & (ends < window.end)).tolist():
            length = length + 1 if indexes and indexes[-1] == index - 1 else 1
            indexes.append(index)
            if length == max_length:
                # The incident has lasted as long as the baseline.
                del indexes[-length:]
        return indexes
