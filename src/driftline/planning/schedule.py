"""A monitor's calendar of windows.

Local time is cut into buckets: the longest interval that every window is a whole number of. SQL summarises
rows once per bucket, and buckets add up into windows.
"""

import math
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from driftline.config.durations import (
    DAY_SECONDS,
    Duration,
    parse_duration,
    parse_timestamp,
    to_local_seconds,
)
from driftline.config.settings import MonitorSettings
from driftline.errors import SettingsError
from driftline.statistics.arrays import Floats, Ints, Mask

# 1970-01-05, so that weeks start on Monday.
FIRST_MONDAY_SECONDS = 4 * DAY_SECONDS
# Allows for a scheduler in another time zone.
MAX_AS_OF_LEAD_SECONDS = DAY_SECONDS
# A gate fails when the newest window is more than this many steps old.
MAX_GATE_AGE_STEPS = 2


@dataclass(frozen=True)
class Schedule:
    """All times are local: seconds since 1970 in the monitor's time zone."""

    has_time: bool
    window: Duration
    step: Duration
    start: int | None
    as_of: int
    now: int
    # The length of a rolling baseline.
    previous: Duration | None = None
    # Whether `end` has passed. `as_of` is then `end`.
    is_retired: bool = False
    # Whether production ends where it was extracted, which may be inside the last window.
    is_extract: bool = False
    # The start and the end of each of `ignore_periods`, in order.
    ignored_periods: tuple[tuple[int, int], ...] = ()

    @property
    def bucket_seconds(self) -> int:
        """The length of a time bucket."""
        durations = filter(None, (self.window, self.step, self.previous))
        return math.gcd(*(duration.seconds or DAY_SECONDS for duration in durations))

    @property
    def origin(self) -> int:
        """The start of bucket 0."""
        return FIRST_MONDAY_SECONDS if self.start is None else self.start

    @property
    def buckets_per_window(self) -> int:
        """The number of buckets in a window of mean length."""
        return self.window.mean_seconds // self.bucket_seconds

    @property
    def oldest_current_end(self) -> int:
        """The end of the oldest window that a gate accepts as the newest."""
        return shift_time(self.as_of, self.step, -MAX_GATE_AGE_STEPS)

    @property
    def baseline_horizon(self) -> int:
        """The number of buckets before a window that a rolling baseline may use.

        A baseline leaves out the windows that alerted, so during an incident it reaches up to twice as far.
        """
        if not self.previous:
            return 0
        return (2 * self.previous.mean_seconds + self.window.mean_seconds) // self.bucket_seconds

    def get_buckets(self, seconds: Floats) -> Floats:
        """Return the bucket of each time, or NaN."""
        return np.floor((seconds - self.origin) / self.bucket_seconds)

    def get_bucket_start(self, bucket: int) -> int:
        """Return the time at which a bucket starts."""
        return self.origin + bucket * self.bucket_seconds

    def is_ignored(self, start: float, end: float) -> bool:
        """Return whether a period overlaps one of `ignore_periods`."""
        return any(start < last and end > first for first, last in self.ignored_periods)

    def get_ignored_mask(self, buckets: Ints | Floats) -> Mask:
        """Return which buckets overlap one of `ignore_periods`."""
        starts, is_ignored = self.origin + buckets * self.bucket_seconds, np.zeros(buckets.shape, bool)
        for first, last in self.ignored_periods:
            is_ignored |= (starts < last) & (starts + self.bucket_seconds > first)
        return is_ignored

    def remove_ignored(self, buckets: range) -> list[range]:
        """Return the runs of `buckets` that overlap none of `ignore_periods`."""
        is_kept = ~self.get_ignored_mask(np.array(buckets, int))
        bounds = buckets.start + np.flatnonzero(np.diff(is_kept, prepend=False, append=False))
        return [range(start, stop) for start, stop in bounds.reshape(-1, 2).tolist()]

    def list_windows(self, earliest: float, latest_end: int) -> tuple[Ints, Ints]:
        """Return the starts and ends of the windows up to `latest_end`, from `start` or around `earliest`."""
        if not self.has_time:
            return np.array([latest_end]), np.array([latest_end])
        if self.start is None:
            anchor = 0 if self.step.months else self.origin
            steps = self._list_steps(anchor, min(earliest, latest_end), latest_end)
        else:
            anchor = shift_time(self.start, self.window, 1)
            steps = self._list_steps(anchor, anchor, latest_end)
            steps = steps[steps >= 0]
        if self.start is None or not self.step.months:
            ends = shift_times(np.array([anchor]), self.step, steps)
            starts = shift_times(ends, self.window, -1)
        else:
            starts = shift_times(np.array([self.start]), self.step, steps)
            # Counting months from `start` itself keeps windows that begin on the 31st contiguous.
            months = steps * self.step.months + self.window.months
            ends = shift_times(np.array([self.start]), Duration(months=1), months) + self.window.seconds
        return starts[ends <= latest_end], ends[ends <= latest_end]

    def _list_steps(self, anchor: int, earliest: float, latest: int) -> Ints:
        def count_steps(seconds: float) -> int:
            if not self.step.months:
                return int((seconds - anchor) // self.step.seconds)
            months = np.array([anchor, seconds]).astype("datetime64[s]").astype("datetime64[M]").astype(int)
            return int((months[1] - months[0]) // self.step.months)

        return np.arange(count_steps(earliest) - 2, count_steps(latest) + 2)


def create_schedule(settings: MonitorSettings, as_of: datetime | None, now: datetime) -> Schedule:
    """Return a monitor's schedule, or raise SettingsError if `as_of` is in the future."""
    window, day = parse_duration(settings.window), Duration(seconds=DAY_SECONDS)
    default_step = day if window.mean_seconds > DAY_SECONDS else window
    schedule = Schedule(
        has_time=settings.time_column is not None,
        window=window,
        step=parse_duration(settings.every) if settings.every else default_step,
        start=to_local_seconds(parse_timestamp(settings.start), settings.timezone)
        if settings.start
        else None,
        as_of=to_local_seconds(as_of or now, settings.timezone),
        now=to_local_seconds(now, settings.timezone),
        previous=settings.previous,
        ignored_periods=tuple(
            sorted(each.get_bounds(settings.timezone) for each in settings.ignore_periods or ())
        ),
    )
    if schedule.as_of > schedule.now + MAX_AS_OF_LEAD_SECONDS:
        raise SettingsError(
            f"drift_as_of must be at most a day ahead of now; got '{as_of}'. "
            "Leave it out to use the current time."
        )
    end = to_local_seconds(parse_timestamp(settings.end), settings.timezone) if settings.end else math.inf
    return replace(schedule, as_of=int(end), is_retired=True) if end <= schedule.as_of else schedule


def shift_time(seconds: int, duration: Duration, count: int) -> int:
    """Add `duration` to one time, `count` times."""
    return int(shift_times(np.array([seconds]), duration, count)[0])


def shift_times(seconds: Ints, duration: Duration, counts: Ints | int) -> Ints:
    """Add `duration`, `counts` times. A day that the resulting month lacks becomes its last day."""
    if not duration.months:
        return seconds + duration.seconds * counts
    month = seconds.astype("datetime64[s]").astype("datetime64[M]")
    month_start, target_start, target_end = (
        (month + np.asarray(offset).astype("timedelta64[M]")).astype("datetime64[s]").astype(np.int64)
        for offset in (0, duration.months * counts, duration.months * counts + 1)
    )
    shifted: Ints = np.minimum(
        target_start + seconds - month_start, target_end - DAY_SECONDS + seconds % DAY_SECONDS
    )
    return shifted
