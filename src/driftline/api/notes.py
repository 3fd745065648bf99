"""The caveats of a comparison: rows that its verdict does not cover, and settings that would improve it."""

import shlex
from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyConnection

from driftline.api.timeline import Timeline
from driftline.api.windows import MIN_VOLUME_RATIO
from driftline.config.durations import DAY_SECONDS, Duration, to_datetime, to_local_seconds
from driftline.config.settings import MonitorSettings, RollingReference
from driftline.planning.schedule import shift_time
from driftline.reporting.formatting import format_count, format_list, format_period
from driftline.reporting.monitor_report import MonitorReport, Row


def describe_unchecked_rows(
    timeline: Timeline, windows: Sequence[Row], previous: Duration | None = None
) -> list[str]:
    """Return a note that counts the production rows in no window with a verdict, if there are any."""
    is_in_window, is_checked, is_baseline, is_too_small = np.zeros((4, len(timeline.seconds)), bool)
    for window in windows:
        bounds = [to_local_seconds(window[column]) for column in ("window_start", "window_end")]
        minutes = slice(*timeline.seconds.searchsorted(bounds))
        is_in_window[minutes] = True
        is_checked[minutes] |= window["status"] == "ok" or bool(window["alert"])
        if previous and window["status"] != "no_history":
            baseline_bounds = [shift_time(bounds[0], previous, -1), bounds[0]]
            is_baseline[slice(*timeline.seconds.searchsorted(baseline_bounds))] = True
        is_baseline[minutes] |= window["status"] == "no_history"
        is_too_small[minutes] |= window["status"] not in ("ok", "no_history")
    is_baseline &= ~is_checked & ~is_too_small
    row_counts = {
        "that precede the first window with a whole baseline": int(timeline.row_counts[is_baseline].sum()),
        "with no readable time": timeline.undated_row_count,
        "dated outside the windows": int(timeline.row_counts[~is_in_window & ~is_baseline].sum()),
        "in windows too small to judge (set a longer window)": int(
            timeline.row_counts[is_too_small & ~is_checked].sum()
        ),
    }
    causes = [f"{count:,} {cause}" for cause, count in row_counts.items() if count]
    if not causes:
        return []
    total = timeline.undated_row_count + int(timeline.row_counts.sum())
    return [
        f"The verdict omits {sum(row_counts.values()):,} of {total:,} production rows: {format_list(causes)}."
    ]


def describe_short_history(
    timeline: Timeline, reports: Sequence[MonitorReport], settings: MonitorSettings
) -> list[str]:
    """Return a note if no window has a whole rolling baseline before it."""
    statuses = {window["status"] for report in reports if not report.is_total for window in report.history}
    if not isinstance(settings.reference, RollingReference) or statuses - {"no_data"} != {"no_history"}:
        return []
    first, last = (to_datetime(timeline.seconds[index]) for index in (0, -1))
    return [
        f"No feature was checked: production runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, and no window "
        f"has {settings.reference.previous} of rows before it. Set a shorter previous, or pass a longer log."
    ]


def describe_unchecked_versions(versions: Sequence[MonitorReport]) -> list[str]:
    """Return a note for each version that has a verdict in only some of its windows."""
    notes = []
    for report in versions:
        unchecked_count = sum(window["alert"] is None for window in report.history)
        if 0 < unchecked_count < len(report.history):
            notes.append(
                f"{report.name} has no verdict in {unchecked_count} of its "
                f"{format_count(len(report.history), 'window')}, for lack of rows or of a baseline."
            )
    return notes


def describe_partial_windows(timeline: Timeline, windows: Sequence[Row]) -> list[str]:
    """Return a note for each alerting window that extends well beyond production's first or last day."""
    if not len(timeline.seconds):
        return []
    days = timeline.group_by(DAY_SECONDS).seconds
    first, last = to_datetime(days[0]), to_datetime(days[-1] + DAY_SECONDS)
    return [
        f"Production covers only part of the window {format_period(window)}, which can raise a false alert. "
        "Change start, or leave window unset to get complete windows."
        for window in windows
        if window["alert"]
        and window["production_rows"]
        and min(window["window_end"], last) - max(window["window_start"], first)
        < MIN_VOLUME_RATIO * (window["window_end"] - window["window_start"])
    ]


def suggest_time_column(connection: DuckDBPyConnection) -> list[str]:
    """Return a note that suggests a date column of both sides as `time_column`, if there is one."""
    rows = connection.execute(
        """select distinct column_name from drift_columns
           where reason = 'date or time' and reference_type is not null and production_type is not null
           order by column_name"""
    ).fetchall()
    if not rows:
        return []
    names = [name for (name,) in rows]
    return [
        f"Both sides have dates in {format_list(names)}. If they date the rows, compare again with "
        f"--time-column {shlex.quote(names[0])} (in Python, time_column={names[0]!r}) before you act: "
        "alerts then allow for the reference's own variation over time."
    ]
