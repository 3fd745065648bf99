"""Chooses a comparison's windows from production's own times, however old they are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from driftline.api.timeline import Timeline
from driftline.config.durations import (
    DAY_SECONDS,
    UNIT_SECONDS,
    Duration,
    parse_duration,
    parse_timestamp,
    to_datetime,
    to_local_seconds,
)
from driftline.errors import MonitorDataError
from driftline.planning.schedule import Schedule, shift_time
from driftline.planning.stray_dates import get_dated_mask
from driftline.statistics.arrays import Mask

HOUR_SECONDS = UNIT_SECONDS["hour"]
MAX_WINDOW_COUNT = 30
# The verdict covers every window, so sampling noise must rarely reach `min_effect` in any of them.
TARGET_WINDOW_ROWS = 500
# A day with less than this share of the usual rows is not comparable with the other days.
MIN_VOLUME_RATIO = 0.75
# Rows whose days are at least this far apart are monthly.
MIN_MONTH_DAYS = 28


@dataclass(frozen=True)
class WindowSettings:
    """The values of the monitor keys `window`, `every` and `start`, and of the variable `drift_as_of`."""

    window: str
    every: str
    start: datetime
    as_of: datetime


def choose_windows(timeline: Timeline, settings: Mapping[str, Any], now: datetime) -> WindowSettings:
    """Return windows that cover the timeline, and of which the last ends with it.

    `window`, `every` and `start` in `settings` take precedence. `now` must have a time zone.
    With a rolling baseline, the windows cover only the times after the first baseline.
    """
    timezone = settings.get("timezone") or "UTC"
    # The run refuses a drift_as_of more than a day ahead.
    limit = (to_local_seconds(now, timezone) // DAY_SECONDS + 1) * DAY_SECONDS
    start = to_local_seconds(parse_timestamp(settings["start"]), timezone) if settings.get("start") else None
    timeline = _select_plausible_times(timeline, start, limit)
    if settings.get("end"):
        timeline = _select_times(
            timeline, timeline.seconds < to_local_seconds(parse_timestamp(settings["end"]), timezone)
        )
    reference = settings.get("reference")
    previous = parse_duration(reference["previous"]) if isinstance(reference, Mapping) else None
    if previous and start is None:
        timeline = _skip_first_baseline(timeline, previous)

    window, every = (
        parse_duration(settings[key]) if settings.get(key) else None for key in ("window", "every")
    )
    is_automatic = window is None
    if window is None:
        window = _choose_window(timeline)
        if previous and previous.mean_seconds < window.mean_seconds:
            window = previous
        window = max(window, every or Duration(), key=lambda duration: duration.mean_seconds)
    every = every or window

    is_hourly = every.seconds % DAY_SECONDS or (window.seconds == DAY_SECONDS and _has_partial_day(timeline))
    resolution = HOUR_SECONDS if is_hourly else DAY_SECONDS
    first = int(timeline.seconds[0]) // resolution * resolution if start is None else start
    end = (int(timeline.seconds[-1]) // resolution + 1) * resolution
    if is_automatic and window.seconds and every.seconds and end - first > window.seconds:
        # A partly empty window raises false alerts. Overlapping by the remainder makes every window complete.
        remainder = (end - first - window.seconds) % every.seconds
        window = Duration(seconds=window.seconds + math.ceil(remainder / resolution) * resolution)
    if start is None:
        start = _find_first_start(first, end, window, every)
    if shift_time(start, window, 1) > limit:
        raise MonitorDataError(
            f"No window of {_format_duration(window)} from start ({to_datetime(start)}) has ended by today. "
            "Set a shorter window or an earlier start."
        )
    as_of = min(_find_last_end(start, end, window, every), limit)
    return WindowSettings(
        _format_duration(window), _format_duration(every), to_datetime(start), to_datetime(as_of)
    )


def _select_plausible_times(timeline: Timeline, start: int | None, limit: int) -> Timeline:
    """Drop the times before `start`, from `limit` on, and those of stray rows at either end."""
    is_selected = timeline.seconds < limit
    if start is not None:
        is_selected &= timeline.seconds >= start
    if not is_selected.any():
        first, last = (
            f"{to_datetime(seconds):%Y-%m-%d}" for seconds in (timeline.seconds[0], timeline.seconds[-1])
        )
        period = "today or earlier" if start is None else f"between start ({to_datetime(start)}) and today"
        raise MonitorDataError(
            f"No production row is dated {period}. time_column runs from {first} to {last}."
        )
    days = Timeline(timeline.seconds[is_selected], timeline.row_counts[is_selected]).group_by(DAY_SECONDS)
    is_dated = get_dated_mask(days.seconds.astype(float), days.row_counts, DAY_SECONDS)
    if not is_dated.any():
        raise MonitorDataError("time_column holds only placeholder dates, such as 0001-01-01.")
    seconds, row_counts = days.seconds[is_dated], days.row_counts[is_dated]
    # get_dated_mask finds stray rows at the start. Mirroring the times finds those at the end.
    mirrored_seconds = (seconds[0] + seconds[-1] - seconds[::-1]).astype(float)
    seconds = seconds[get_dated_mask(mirrored_seconds, row_counts[::-1], DAY_SECONDS)[::-1]]
    is_selected &= (timeline.seconds >= seconds[0]) & (timeline.seconds < seconds[-1] + DAY_SECONDS)
    return Timeline(timeline.seconds[is_selected], timeline.row_counts[is_selected])


def _select_times(timeline: Timeline, is_selected: Mask) -> Timeline:
    """Return the selected times, or all times if none is selected, so that the run reports the cause."""
    if not is_selected.any():
        return timeline
    return Timeline(timeline.seconds[is_selected], timeline.row_counts[is_selected])


def _skip_first_baseline(timeline: Timeline, previous: Duration) -> Timeline:
    """Return the times that have `previous` of the timeline before them."""
    is_hourly = previous.seconds % DAY_SECONDS or _has_partial_day(timeline)
    resolution = HOUR_SECONDS if is_hourly else DAY_SECONDS
    first = int(timeline.seconds[0]) // resolution * resolution
    return _select_times(timeline, timeline.seconds >= shift_time(first, previous, 1))


def _choose_window(timeline: Timeline) -> Duration:
    """Return the shortest of a day, whole weeks or whole months that gives regular, large enough windows."""
    days = timeline.group_by(DAY_SECONDS)
    day_numbers = days.seconds // DAY_SECONDS
    span_days = int(day_numbers[-1] - day_numbers[0]) + 1
    window_count = min(MAX_WINDOW_COUNT, max(1, int(days.row_counts.sum()) // TARGET_WINDOW_ROWS))
    gap_days = int(np.quantile(np.diff(day_numbers), 0.5, method="lower")) if span_days > 1 else 1
    min_days = max(math.ceil(span_days / window_count), gap_days)
    if gap_days >= MIN_MONTH_DAYS:
        return Duration(months=math.ceil(min_days / 31))
    if min_days == 1 and not _has_weekly_cycle(days):
        return Duration(seconds=DAY_SECONDS)
    return Duration(seconds=min(span_days, 7 * math.ceil(min_days / 7)) * DAY_SECONDS)


def _has_weekly_cycle(days: Timeline) -> bool:
    """Return whether some weekday has far fewer rows than the others in every week, as weekends may."""
    offsets = (days.seconds - days.seconds[0]) // DAY_SECONDS
    # The first and last days may be partial.
    daily_counts = np.bincount(offsets, days.row_counts)[1:-1]
    weekday_maxima = [daily_counts[weekday::7].max() for weekday in range(min(7, len(daily_counts)))]
    return bool(weekday_maxima and min(weekday_maxima) < MIN_VOLUME_RATIO * np.median(daily_counts))


def _has_partial_day(timeline: Timeline) -> bool:
    """Return whether many rows are earlier in their day than the first row, or later than the last."""
    hours = timeline.seconds % DAY_SECONDS // HOUR_SECONDS
    row_count = min(timeline.row_counts[mask].sum() for mask in (hours >= hours[0], hours <= hours[-1]))
    return bool(row_count < MIN_VOLUME_RATIO * timeline.row_counts.sum())


def _find_first_start(first_row: int, end: int, window: Duration, every: Duration) -> int:
    """Return the latest start that is not after `first_row` and makes a window end at `end`."""
    # Shifting by all months at once keeps the day of the month.
    anchor, window_months = (
        (end, window.months) if window.months and every.months else (shift_time(end, window, -1), 0)
    )
    step_count = 0
    while True:
        start = shift_time(
            anchor, Duration(window_months + step_count * every.months, step_count * every.seconds), -1
        )
        # A start that a short month has clamped, as from the 31st to the 28th, would move every later window.
        is_clamped = every.months and to_datetime(start).day != to_datetime(anchor).day
        if start <= first_row and not is_clamped:
            return start
        step_count += 1


def _find_last_end(start: int, end: int, window: Duration, every: Duration) -> int:
    """Return the end of the first window that reaches `end`."""
    schedule = Schedule(has_time=True, window=window, step=every, start=start, as_of=end, now=end)
    _, ends = schedule.list_windows(start, end + 2 * (window.mean_seconds + every.mean_seconds))
    return int(ends[ends >= end][0])


def _format_duration(duration: Duration) -> str:
    unit = "month" if duration.months else "hour" if duration.seconds % DAY_SECONDS else "day"
    count = duration.months or duration.seconds // UNIT_SECONDS[unit]
    return f"{count} {unit}{'' if count == 1 else 's'}"
