"""Formats numbers, times and lists. Each function is also a filter in the templates."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from driftline.reporting.monitor_report import Row

NO_VALUE = RANGE_DASH = "\N{EN DASH}"


def format_number(value: float | None, format_spec: str = ".3f") -> str:
    """Return `value` formatted with `format_spec`, or a dash for None."""
    return NO_VALUE if value is None else format(value, format_spec)


def format_quantity(value: float | None) -> str:
    """Return a number of any magnitude with at least three significant digits."""
    return format_number(value, ",.0f" if value and 100 <= abs(value) < 1e15 else ".3g")


def format_count(count: int, noun: str) -> str:
    """Return text such as '1 row' or '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(names: Sequence[str], limit: int = 4) -> str:
    """Return text such as 'a, b and c'. Beyond `limit` items, the last item counts the rest."""
    if len(names) > limit:
        names = [*names[: limit - 1], f"{len(names) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def format_code(code: str) -> str:
    """Return an enumeration value such as `data_fault` as words."""
    return code.replace("_", " ")


def format_time(value: datetime | None) -> str:
    """Return a date, with the time of day unless it is midnight."""
    if value is None:
        return NO_VALUE
    return value.strftime("%Y-%m-%d" if value.time() == time.min else "%Y-%m-%d %H:%M")


def format_last_day(window_end: datetime) -> str:
    """Return the last day that a window includes, or its end if that is not at midnight."""
    return format_time(window_end - timedelta(days=1) if window_end.time() == time.min else window_end)


def format_period(window: Row) -> str:
    """Return the period from a row's `window_start` to its `window_end`."""
    start, end = window["window_start"], window["window_end"]
    if start is None or end is None:
        return "no window"
    if start == end:
        return f"the whole table as of {format_time(end)}"
    if start.time() == end.time() == time.min:
        # A range of days reads as inclusive, and window_end is exclusive.
        last_day = end - timedelta(days=1)
        return format_time(start) if start == last_day else f"{format_time(start)} to {format_time(last_day)}"
    return f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}"


def format_axis_label(window: Row) -> tuple[str, str]:
    """Return the two short lines that name a window's period on an axis."""
    start, end = window["window_start"], window["window_end"]
    day = f"{start:%b} {start.day}"
    if start == end:
        return day, f"{start:%Y}" if start.time() == time.min else f"{start:%H:%M}"
    if not start.time() == end.time() == time.min:
        if end - start <= timedelta(days=1):
            return day, f"{start:%H:%M}{RANGE_DASH}{end:%H:%M}"
        return f"{day} {start:%H:%M}", f"to {end:%b} {end.day}"
    last_day = end - timedelta(days=1)
    years = f"{start:%Y}" if start.year == last_day.year else f"{start:%Y}{RANGE_DASH}{last_day:%y}"
    if start == last_day:
        return day, years
    month = "" if f"{start:%Y%m}" == f"{last_day:%Y%m}" else f"{last_day:%b} "
    return f"{day}{RANGE_DASH}{month}{last_day.day}", years


def format_segment(row: Row) -> str:
    """Return text such as 'origin = LGA'. `segment_value` is NULL for the segment of missing values."""
    value = "(missing)" if row["segment_value"] is None else row["segment_value"]
    return f"{row['segment_column']} = {value}"
