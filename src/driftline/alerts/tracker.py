"""Follows a check from window to window: what is still open, and what a rolling baseline excludes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from driftline.alerts import rules
from driftline.alerts.history import History
from driftline.findings.alerts import Alert
from driftline.findings.details import DistributionShift
from driftline.planning.context import count_context_buckets
from driftline.planning.plan import Monitor, Window
from driftline.statistics.arrays import Ints, Mask


class AlertTracker:
    """Takes the windows in order. `alerts` has the stored alerts, by the end of their window.

    A rolling baseline starts no earlier than `first_bucket`, in which the column first has values.
    """

    def __init__(
        self, monitor: Monitor, alerts: Mapping[int, list[Alert]], first_bucket: int | None = None
    ) -> None:
        self.monitor, self.volume, self.alerts = monitor, monitor.volume, dict(alerts)
        self.context_buckets, self.first_bucket = count_context_buckets(monitor), first_bucket

    def record_alerts(self, window: Window, alerts: Iterable[Alert]) -> None:
        """Note a window's alerts, unless its stored ones stay."""
        if window.is_stored and (listed := list(alerts)):
            self.alerts.setdefault(window.end, listed)

    def include_alerts(self, other: AlertTracker) -> None:
        """Let another check's alerts stand for this one's, as a feature's do for its segments'."""
        self.alerts |= other.alerts

    def list_open_alerts(self, window: Window) -> list[Alert]:
        """Return the alerts of the preceding window, ignoring those that were too small to show them."""
        index = self._find_open_index(window)
        return [] if index is None else self.alerts[int(self.volume.ends[index])]

    def get_open_kinds(self, window: Window) -> frozenset[str]:
        """Return the kinds of the open alerts."""
        return frozenset(alert.kind for alert in self.list_open_alerts(window))

    def has_open_trend(self, window: Window) -> bool:
        """Return whether an open alert is about a trend."""
        details = [alert.details for alert in self.list_open_alerts(window)]
        return any(isinstance(each, DistributionShift) and each.period == "trend" for each in details)

    def measure_alerting_seconds(self, window: Window) -> float:
        """Return how long the check has alerted if `window` does. Infinite if there are no times."""
        if not self.monitor.schedule.has_time:
            return math.inf
        index = self._find_open_index(window)
        return window.end - (
            window.start if index is None else self.volume.starts[self._find_run_start(index)]
        )

    def mark_history(self, history: History) -> History:
        """Return production's history with its alerts marked, and without the windows that teach nothing.

        Those have a data fault, are in `ignore_periods`, or precede the column's values.
        """
        if history.source == "reference":
            return history
        schedule, volume = self.monitor.schedule, self.volume
        indexes = np.flatnonzero(np.isin(volume.ends, list(self.alerts)))
        periods = np.column_stack([volume.starts[indexes], volume.ends[indexes]])
        is_faulty = [any(map(_is_data_fault, self.alerts[end])) for end in periods[:, 1]]
        is_excluded = history.get_overlap_mask(periods[np.array(is_faulty, bool)])
        is_excluded |= history.get_overlap_mask(np.array(schedule.ignored_periods))
        if self.first_bucket is not None:
            is_excluded |= history.starts < schedule.get_bucket_start(self.first_bucket)
        is_quiet = history.is_quiet & ~history.get_overlap_mask(periods)
        return replace(history, is_quiet=is_quiet).select_windows(~is_excluded)

    def has_alert(self, last_bucket: int) -> bool:
        """Return whether the first window that reaches `last_bucket` has alerted."""
        return int(self.volume.ends[self.volume.last_buckets.searchsorted(last_bucket)]) in self.alerts

    def select_baseline(self, window: Window) -> Ints | None:
        """Return the newest buckets before a window that were in no incident, as many as its baseline has.

        The result is None for a fixed reference. It has no rows if a fault that requires recovery has
        outlasted the rows from before it.
        """
        if window.baseline is None:
            return None
        baseline = np.array(window.baseline, int)
        if not len(baseline):
            return baseline
        faulty, changed = self._list_excluded_windows(window)
        schedule = self.monitor.schedule
        horizon = schedule.baseline_horizon
        depth = horizon + int((self.volume.last_buckets - self.volume.first_buckets + 1)[faulty].sum())
        depth += sum(end - start for start, end in schedule.ignored_periods) // schedule.bucket_seconds
        first = max(window.first_bucket - depth, window.first_read_bucket)
        first = first if self.first_bucket is None else max(first, self.first_bucket)
        usable = np.arange(first, window.first_bucket)
        usable = usable[~(self._get_window_mask(usable, faulty) | schedule.get_ignored_mask(usable))][
            -horizon:
        ]
        unchanged = usable[~self._get_window_mask(usable, changed)]
        min_rows = min(self.monitor.settings.min_rows, max(window.reference_rows / 2, 1))
        # After an outage, the baseline is the rows from before it.
        for candidates in (unchanged, unchanged[self.volume.count_rows(unchanged) > 0]):
            if self.volume.count_rows(candidates[-len(baseline) :]).sum() >= min_rows:
                return candidates[-len(baseline) :]
        return usable[-len(baseline) :]

    def is_new_level(self, window: Window) -> bool:
        """Return whether a window's rolling baseline has taken in the change that is still open."""
        if (index := self._find_open_index(window)) is None or (
            baseline := self.select_baseline(window)
        ) is None:
            return False
        is_alerting = baseline <= self.volume.last_buckets[index]
        is_alerting &= baseline >= self.volume.first_buckets[self._find_run_start(index)]
        return bool(self.volume.count_rows(baseline[is_alerting]).any())

    def list_unrefuted_alerts(self, window: Window) -> list[Alert]:
        """Return the open alerts if the rows from before them are gone, and they are not yet a new level.

        The baseline then consists of alerting windows, so a window that resembles it has the same change.
        """
        if (
            not self.is_new_level(window)
            or self._find_open_index(window) not in self._list_excluded_windows(window)[1]
        ):
            return []
        return self.list_open_alerts(window)

    def _find_run_start(self, index: int) -> int:
        """Return the index of the first of the consecutive alerting windows up to `index`."""
        while index and int(self.volume.ends[index - 1]) in self.alerts:
            index -= 1
        return index

    def _find_open_index(self, window: Window) -> int | None:
        min_rows = min(self.monitor.settings.min_rows, max(window.production_rows / 2, 1))
        for index in reversed(range(int(self.volume.ends.searchsorted(window.end)) if self.alerts else 0)):
            if int(self.volume.ends[index]) in self.alerts:
                return index
            if self.volume.sizes_with_inherited[index] >= min_rows:
                break
        return None

    def _get_window_mask(self, buckets: Ints, indexes: list[int]) -> Mask:
        """Return which buckets are in the windows at these sorted indexes."""
        firsts, lasts = self.volume.first_buckets[indexes], self.volume.last_buckets[indexes]
        return firsts.searchsorted(buckets, "right") > lasts.searchsorted(buckets)

    def _list_excluded_windows(self, window: Window) -> tuple[list[int], list[int]]:
        """Return the indexes of the earlier alerting windows: those that require recovery, and the others.

        The others leave the list once their change has lasted as long as the baseline.
        """
        schedule, ends = self.monitor.schedule, self.volume.ends
        assert schedule.previous
        # Overlapping windows go on alerting for a window's length after a change has ended.
        overlap = max(schedule.window.mean_seconds - schedule.step.mean_seconds, 0)
        max_length = math.ceil((schedule.previous.mean_seconds + overlap) / schedule.step.mean_seconds)
        faulty: list[int] = []
        changed: list[int] = []
        length = 0
        for index in np.flatnonzero(np.isin(ends, list(self.alerts)) & (ends < window.end)).tolist():
            if any(alert.requires_recovery for alert in self.alerts[int(ends[index])]):
                faulty.append(index)
                continue
            # Windows without rows do not interrupt a change.
            is_continued = changed and not self.volume.sizes_with_inherited[changed[-1] + 1 : index].any()
            length = length + 1 if is_continued else 1
            changed.append(index)
            if length and index - changed[-length] + 1 >= max_length:
                del changed[-length:]
                length = 0
        return faulty, changed


def _is_data_fault(alert: Alert) -> bool:
    """A window with only one of the usual categories may be ordinary, as for a promotion's flag."""
    shift_kinds = rules.VANISHED_CATEGORIES.kind, rules.CATEGORY_SHARE.kind, rules.DRIFT.kind
    return alert.requires_recovery and alert.kind not in shift_kinds
