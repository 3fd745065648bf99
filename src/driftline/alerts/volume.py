"""Compares a window's number of rows with that at the same time of earlier days, weeks, months and years."""

import math
from collections.abc import Callable
from datetime import datetime
from functools import cached_property

import numpy as np

from driftline.config.durations import DAY_SECONDS, UNIT_SECONDS, Duration, to_datetime
from driftline.config.time_zones import load_zone
from driftline.planning.plan import Monitor
from driftline.planning.schedule import shift_times
from driftline.statistics.arrays import Floats, Ints

WEEK_SECONDS = UNIT_SECONDS["week"]
# A window is compared with up to this many earlier ones at the same phase, and with at least that many.
PHASE_WINDOWS, MIN_PHASE_WINDOWS = 8, 3
# A size is unusual beyond this factor from the ordinary range, and this many Poisson deviations.
VOLUME_FACTOR, POISSON_DEVIATIONS = 2, 5
LULL_DEVIATIONS = 3.5
# An empty window is no chance where this many rows are ordinary.
MIN_EXPECTED_ROWS = 10
# A feed is irregular if more than this share of its usually occupied buckets are empty.
MAX_GAP_SHARE = 0.1
# A pause that an irregular feed has recovered from this often is ordinary.
MIN_RECURRENCES, RECURRENCE_HISTORY = 3, 2000
# A window with rows is an outage once it ends in this many empty buckets that usually have rows. One may be
# a holiday or a late load.
MIN_SILENT_BUCKETS = 2


def compute_min_size(low: float) -> float:
    """Return the row count under which a window is far below the ordinary size `low`."""
    return min(low / VOLUME_FACTOR, low - POISSON_DEVIATIONS * math.sqrt(low))


def compare_size(size: float, low: float, high: float) -> int:
    """Return -1 or 1 if `size` is far below or above the range, or else 0."""
    if size < compute_min_size(low):
        return -1
    return int(size > max(high * VOLUME_FACTOR, high + POISSON_DEVIATIONS * math.sqrt(high + 1)))


class VolumeCalendar:
    """A monitor's row counts over time. The reference's, rescaled, stand in for missing history."""

    def __init__(self, monitor: Monitor, read_reference_seconds: Callable[[], Floats]) -> None:
        self.monitor, self.volume, self.schedule = monitor, monitor.volume, monitor.schedule
        self._read_reference_seconds = read_reference_seconds
        self._sizes = dict(
            zip(
                zip(self.volume.starts.tolist(), self.volume.ends.tolist(), strict=True),
                self.volume.sizes.tolist(),
                strict=True,
            )
        )
        self._rows_before = np.append(0, self.volume.count_rows(self.volume.buckets).cumsum())

    def measure_duration(self, start: int, end: int) -> float:
        """Return the real time between two local times, as a fraction of what the clock shows."""
        zone = load_zone(self.monitor.settings.timezone)
        first, last = (to_datetime(each).replace(tzinfo=zone).timestamp() for each in (start, end))
        return (last - first) / (end - start)

    def list_ordinary_sizes(self, start: int, end: int) -> Floats:
        """Return the sizes at the same time of earlier weeks, or failing that of days, or of any windows."""
        length, counts = end - start, np.arange(1, PHASE_WINDOWS + 1)
        if self.schedule.window.months:
            months = Duration(months=self.schedule.window.months)
            sizes = self._list_sizes(
                shift_times(np.array([start]), months, -counts), shift_times(np.array([end]), months, -counts)
            )
            return sizes if len(sizes) >= MIN_PHASE_WINDOWS else sizes[:0]
        for cycle in (WEEK_SECONDS, DAY_SECONDS, length):
            period = math.ceil(length / cycle) * cycle
            if period % self.schedule.bucket_seconds:
                continue
            sizes = self._list_sizes(start - counts * period, end - counts * period)
            if len(sizes) < MIN_PHASE_WINDOWS:
                sizes = np.append(
                    sizes, self._list_reference_sizes(start, end, Duration(seconds=period), PHASE_WINDOWS)
                )
            if len(sizes) >= MIN_PHASE_WINDOWS:
                return sizes
        return np.empty(0)

    def is_expected_low_volume(self, index: int, filled_index: int) -> bool:
        """Return whether a window is as small as usual at its time, within a week of one that was checked."""
        start, end = int(self.volume.starts[index]), int(self.volume.ends[index])
        sizes = self.list_ordinary_sizes(start, end)
        if not len(sizes) or end - self.volume.ends[filled_index] >= WEEK_SECONDS:
            return False
        low = np.quantile(sizes, 0.25)
        return bool(self.volume.sizes[index] >= low - LULL_DEVIATIONS * math.sqrt(low))

    def is_recurring(self, start: int, end: int, size: int) -> bool:
        """Return whether the same days of the last months, or of last year, had about this size."""
        length, month = end - start, Duration(months=1)
        candidates = []
        # Counting from the next day also finds the last day of each month.
        for offset in (0, DAY_SECONDS):
            starts = (
                shift_times(np.array([start + offset]), month, -np.arange(1, MIN_PHASE_WINDOWS + 1)) - offset
            )
            sizes = self._list_sizes(starts, starts + length)
            if len(sizes) < 2:
                sizes = np.append(
                    sizes, self._list_reference_sizes(start, end, month, MIN_PHASE_WINDOWS, offset)
                )
            # One outage does not hide a monthly peak.
            candidates += [np.sort(sizes)[-2:]] if len(sizes) >= 2 and length < month.mean_seconds / 2 else []
        same_date = shift_times(np.array([start]), month, -12)
        candidates.append(self._list_sizes(same_date, same_date + length))
        return any(
            len(sizes)
            and not any(compare_size(size, each, each) or bool(size) != bool(each) for each in sizes)
            for sizes in candidates
        )

    def find_outage_start(self, index: int) -> datetime | None:
        """Return when rows stopped before the empty window at `index`, or None if the pause is ordinary."""
        volume, schedule = self.volume, self.schedule
        buckets = volume.occupied_buckets[volume.occupied_buckets <= volume.last_buckets[index]]
        since = schedule.get_bucket_start(int(buckets[-1]) + 1)
        first = int(volume.starts.searchsorted(since))
        silent = slice(first, min(index, int(volume.starts.searchsorted(since + WEEK_SECONDS))) + 1)
        is_explained = volume.ends[index] - since <= WEEK_SECONDS
        for start, end in zip(volume.starts[silent].tolist(), volume.ends[silent].tolist(), strict=True):
            if not self.measure_duration(start, end) or self.is_recurring(start, end, 0):
                continue
            sizes = self.list_ordinary_sizes(start, end)
            if len(sizes) and np.quantile(sizes, 0.25) >= MIN_EXPECTED_ROWS and self._is_regular(buckets):
                return to_datetime(since)
            is_explained &= bool(len(sizes)) and not np.median(sizes)
        pauses = np.diff(buckets[-RECURRENCE_HISTORY:])
        is_ordinary = (
            is_explained or (pauses > volume.last_buckets[index] - buckets[-1]).sum() >= MIN_RECURRENCES
        )
        return None if is_ordinary else to_datetime(since)

    def find_trailing_outage_start(self, index: int) -> datetime | None:
        """Return when rows stopped within the window at `index`, or None if they did not or usually do."""
        volume, schedule = self.volume, self.schedule
        if schedule.is_extract and index == len(volume.ends) - 1:
            return None
        buckets = volume.buckets[volume.buckets <= volume.last_buckets[index]]
        since, length = schedule.get_bucket_start(int(buckets[-1]) + 1), schedule.bucket_seconds
        offsets = np.arange(1, PHASE_WINDOWS + 1) * math.lcm(WEEK_SECONDS, length)
        expected = []
        for start in range(since, min(int(volume.ends[index]), since + WEEK_SECONDS), length):
            sizes = self._list_sizes(start - offsets, start + length - offsets)
            if len(sizes) and self.measure_duration(start, start + length):
                expected.append(np.quantile(sizes, 0.25) * (not self.is_recurring(start, start + length, 0)))
        is_outage = np.count_nonzero(expected) >= MIN_SILENT_BUCKETS and sum(expected) >= MIN_EXPECTED_ROWS
        return (
            to_datetime(since)
            if is_outage and self._is_regular(volume.occupied_buckets[volume.occupied_buckets <= buckets[-1]])
            else None
        )

    def _is_regular(self, buckets: Ints) -> bool:
        """Return whether the time of the week explains nearly all of the feed's recent pauses."""
        week = max(1, WEEK_SECONDS // self.schedule.bucket_seconds)
        week_count = min(PHASE_WINDOWS, int(buckets[-1] - buckets[0] + 1) // week)
        if not week_count:
            return True
        is_occupied = np.isin(buckets[-1] - np.arange(week_count * week), buckets).reshape(week_count, week)
        usual = is_occupied[:, is_occupied.mean(axis=0) >= 0.5]
        return bool((~usual).sum() <= MAX_GAP_SHARE * usual.size)

    def _list_sizes(self, starts: Ints, ends: Ints) -> Floats:
        """Return production's rows in those of the periods that the log, or the stored history, covers."""
        volume, schedule = self.volume, self.schedule
        first_start = schedule.get_bucket_start(int(volume.occupied_buckets[0]))
        first, stop = volume.buckets.searchsorted(schedule.get_buckets(np.array([starts, ends])))
        is_read = starts >= (volume.read_start or first_start)
        counted = np.where(is_read, self._rows_before[stop] - self._rows_before[first], np.nan)
        sizes = np.array(
            [
                self._sizes.get(key, count)
                for key, count in zip(zip(starts.tolist(), ends.tolist(), strict=True), counted, strict=True)
            ],
            float,
        )
        is_ignored = np.array([schedule.is_ignored(*each) for each in zip(starts, ends, strict=True)], bool)
        known: Floats = sizes[(starts >= first_start) & ~np.isnan(sizes) & ~is_ignored]
        return known

    @cached_property
    def _reference_seconds(self) -> Floats:
        monitor = self.monitor
        if monitor.is_rolling or monitor.is_total or not monitor.reference.time:
            return np.empty(0)
        seconds = self._read_reference_seconds()
        return np.sort(seconds[~np.isnan(seconds)])

    def _count_reference(self, start: int, end: int, period: Duration, count: int, offset: int = 0) -> Floats:
        """Return the reference's sampled rows at the last times that are whole periods before these."""
        seconds = self._reference_seconds
        if not len(seconds):
            return np.empty(0)
        first, last = (
            self.schedule.get_bucket_start(int(each))
            for each in self.schedule.get_buckets(seconds[[0, -1]]) + np.array([0, 1])
        )
        lags = max(1, (end - last) // period.mean_seconds) + np.arange(count + 2)
        starts = shift_times(np.array([start + offset]), period, -lags) - offset
        starts = starts[(starts >= first) & (starts + end - start <= last)][:count]
        return (seconds.searchsorted(starts + end - start) - seconds.searchsorted(starts)).astype(np.float64)

    def _list_reference_sizes(
        self, start: int, end: int, period: Duration, count: int, offset: int = 0
    ) -> Floats:
        """Return the reference's sizes at this phase, scaled by the two sides' rows in the last windows."""
        length, week, ratios = end - start, Duration(seconds=WEEK_SECONDS), []
        for since in (
            (start - length * np.arange(1, PHASE_WINDOWS)).tolist() if len(self._reference_seconds) else []
        ):
            sampled = self._count_reference(since, since + length, week, PHASE_WINDOWS)
            if len(sampled) and np.median(sampled) >= MIN_EXPECTED_ROWS:
                ratios += list(
                    self._list_sizes(np.array([since]), np.array([since + length])) / np.median(sampled)
                )
        if len(ratios) < MIN_PHASE_WINDOWS:
            return np.empty(0)
        return self._count_reference(start, end, period, count, offset) * float(np.median(ratios))
