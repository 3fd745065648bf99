"""The preceding rows that a window's alerts depend on."""

from driftline.config.durations import UNIT_SECONDS
from driftline.planning.plan import MonitorSources

# Evidence accumulates over, and a jump is measured against, this many preceding window lengths.
CONTEXT_SPANS = 3
# If the reference has no times, production shows how windows vary: this many of them, and this many weeks.
LEARNING_SPANS, LEARNING_WEEKS = 8, 3


def count_context_buckets(monitor: MonitorSources) -> int:
    """Return the number of buckets before a window that its alerts read."""
    schedule = monitor.schedule
    if not schedule.has_time or monitor.is_total:
        return 0
    if monitor.reference.time:
        return CONTEXT_SPANS * schedule.buckets_per_window
    return max(
        LEARNING_SPANS * schedule.buckets_per_window,
        LEARNING_WEEKS * UNIT_SECONDS["week"] // schedule.bucket_seconds,
    )
