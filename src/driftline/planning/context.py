"""The preceding rows that a window's alerts depend on."""

from driftline.config.durations import DAY_SECONDS, UNIT_SECONDS
from driftline.planning.plan import MonitorSources
from driftline.planning.schedule import Schedule

# Evidence accumulates over, and a jump is measured against, this many preceding window lengths.
CONTEXT_SPANS = 3
# Without a reference that has times, production's recent past is this many windows, and this many weeks.
RECENT_SPANS, RECENT_WEEKS = 8, 3
# Production's history covers last year's season, within these numbers of window lengths and of steps.
HISTORY_DAYS, MIN_HISTORY_SPANS, MAX_HISTORY_STEPS = 400, 26, 700
# A reference that covers fewer window lengths than this does not show how windows vary.
MIN_REFERENCE_SPANS = 5


def count_recent_buckets(schedule: Schedule) -> int:
    """Return the number of buckets in production's recent past."""
    return max(
        RECENT_SPANS * schedule.buckets_per_window,
        RECENT_WEEKS * UNIT_SECONDS["week"] // schedule.bucket_seconds,
    )


def count_context_buckets(monitor: MonitorSources) -> int:
    """Return the number of buckets before a window whose exact counts and metrics its alerts read."""
    schedule = monitor.schedule
    if not schedule.has_time or monitor.is_total:
        return 0
    return (
        CONTEXT_SPANS * schedule.buckets_per_window
        if monitor.reference.time
        else count_recent_buckets(schedule)
    )


def count_neighbour_buckets(monitor: MonitorSources) -> int:
    """Return how many buckets before a window of production start the windows that it is measured against."""
    schedule = monitor.schedule
    if not schedule.previous:
        return count_recent_buckets(schedule)
    return max(schedule.previous.mean_seconds // schedule.bucket_seconds, schedule.buckets_per_window)


def count_history_buckets(monitor: MonitorSources, reference_seconds: float) -> int:
    """Return the number of production's buckets from which a window learns, or 0 if the reference serves.

    `reference_seconds` is the time that the reference covers.
    """
    schedule = monitor.schedule
    has_windows = (
        not monitor.is_rolling and reference_seconds >= MIN_REFERENCE_SPANS * schedule.window.mean_seconds
    )
    if not schedule.has_time or monitor.is_total or has_windows:
        return 0
    seconds = min(HISTORY_DAYS * DAY_SECONDS, MAX_HISTORY_STEPS * schedule.step.mean_seconds)
    return max(
        seconds // schedule.bucket_seconds,
        MIN_HISTORY_SPANS * schedule.buckets_per_window,
        schedule.baseline_horizon,
    )
