"""Alerts that follow from the plan alone: row counts, undated rows and changes of columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from driftline.alerts import messages, rules
from driftline.alerts.rules import Alert
from driftline.alerts.volume import MIN_RECURRENCES, RECURRENCE_HISTORY, VolumeCalendar, compare_size
from driftline.config.durations import to_datetime
from driftline.planning.plan import Monitor, Window

# A larger share of undated rows is a warning.
MAX_UNDATED_SHARE = 0.05


def list_window_alerts(monitor: Monitor, window: Window, calendar: VolumeCalendar) -> list[Alert]:
    """Return the window's alerts that need no scores."""
    volume = monitor.volume
    index = int(volume.ends.searchsorted(window.end))
    alerts = list(_check_row_counts(monitor, window, index, calendar))
    # A version's rows come and go, so the total checks the volume.
    if not monitor.version and not window.production_rows:
        alerts += _check_silence(calendar, window, index)
    elif not monitor.version and not alerts and monitor.schedule.has_time:
        alerts += _check_volume(calendar, window)
    if volume.undated_rows and index == len(volume.ends) - 1 and not monitor.version:
        is_large = volume.undated_rows > MAX_UNDATED_SHARE * (volume.undated_rows + volume.dated_rows)
        finding = messages.UNDATED_ROWS.format(count=volume.undated_rows)
        alerts.append(
            Alert(
                "undated_rows", "warning" if is_large else "info", finding, None, messages.UNDATED_ROWS_ADVICE
            )
        )
    return [*alerts, *_check_columns(monitor, window)]


def _check_volume(calendar: VolumeCalendar, window: Window) -> Iterator[Alert]:
    sizes, size = calendar.list_ordinary_sizes(window.start, window.end), window.production_rows
    # A feed that is empty at this time has no ordinary size.
    if not sizes.any():
        return
    low, typical, high = np.quantile(sizes[sizes > 0], [0.25, 0.5, 0.75], method="nearest")
    duration = calendar.measure_duration(window.start, window.end)
    direction = compare_size(size, low * min(duration, 1), high * max(duration, 1))
    if direction and not calendar.is_recurring(window.start, window.end, size):
        advice = messages.LOW_VOLUME_ADVICE if direction < 0 else messages.HIGH_VOLUME_ADVICE
        yield Alert("volume", "warning", messages.VOLUME.format(size=size, typical=typical), None, advice)


def _check_silence(calendar: VolumeCalendar, window: Window, index: int) -> Iterator[Alert]:
    """An empty window alerts, unless it precedes the feed or the feed ordinarily pauses then."""
    schedule, buckets = calendar.schedule, calendar.volume.occupied_buckets
    if len(buckets) and buckets[0] <= window.window_id:
        if since := calendar.find_outage_start(index):
            yield Alert(
                "no_data",
                "critical",
                messages.NO_ROWS_SINCE.format(since=since),
                None,
                messages.NO_ROWS_ADVICE,
            )
    elif not len(buckets) or schedule.get_bucket_start(int(buckets[0]) + 1) > schedule.as_of:
        yield Alert("no_data", "critical", messages.NO_ROWS_YET, None, messages.NO_ROWS_YET_ADVICE)


def _check_row_counts(
    monitor: Monitor, window: Window, index: int, calendar: VolumeCalendar
) -> Iterator[Alert]:
    """A side that has become too small to check alerts, unless such lulls are ordinary for the feed."""
    min_rows, reference_rows = monitor.settings.min_rows, window.reference_rows
    # A rolling baseline that is too small repeats an alert on earlier windows, unless the log has lost it.
    has_reference = reference_rows >= min_rows or monitor.is_total or bool(window.baseline)
    is_small = 0 < window.production_rows < min_rows and not monitor.version
    if has_reference and not is_small:
        return
    stored = () if monitor.is_rebuild else monitor.history.windows.values()
    was_checked = any(each.status == "ok" and each.end <= window.end for each in stored)
    # The only window that had a verdict may have been computed again since.
    was_checked |= window.is_latest and any(status.was_checked for status in monitor.column_statuses)
    if not has_reference:
        side, count, is_alert = "The reference", reference_rows, was_checked
    else:
        filled = np.flatnonzero(monitor.volume.sizes[:index] >= min_rows)[-RECURRENCE_HISTORY:]
        is_ordinary = bool(len(filled) and (np.diff(filled) > index - filled[-1]).sum() >= MIN_RECURRENCES)
        if monitor.schedule.has_time and len(filled) and not is_ordinary:
            is_ordinary = calendar.is_ordinary_lull(index, int(filled[-1]))
        side, count, is_alert = (
            "The window",
            window.production_rows,
            (was_checked or len(filled) > 0) and not is_ordinary,
        )
    if is_alert:
        yield Alert(
            "not_checked",
            "critical",
            messages.TOO_FEW_ROWS.format(side=side, count=count, min_rows=min_rows),
            None,
            messages.TOO_FEW_ROWS_ADVICE,
        )


def _check_columns(monitor: Monitor, window: Window) -> Iterator[Alert]:
    for status in monitor.column_statuses:
        if status.is_lost:
            cause = messages.LOST_FEATURE_CAUSE.format(reason=status.reason)
            yield rules.NOT_CHECKED.create_alert(
                status.name, True, cause=cause, fix=messages.LOST_FEATURE_FIX
            )
        if status.feature and status.feature.column.measure:
            continue
        if (
            status.is_checked
            and not status.feature
            and not status.production
            and status.previous_production_type
        ):
            yield rules.MISSING_COLUMN.create_alert(status.name, is_critical=False)
        if not status.production or status.changed_at != to_datetime(window.end):
            continue
        if status.previous_production_type is None:
            yield Alert("new_column", "info", messages.NEW_COLUMN.format(name=status.name), status.name)
            continue
        alert = rules.TYPE_CHANGE.create_alert(
            status.name, False, previous=status.previous_production_type, current=status.production.type
        )
        yield alert if status.feature or status.is_checked else replace(alert, severity="info")


def list_version_alerts(monitor: Monitor, window: Window) -> Iterator[tuple[str | None, Alert]]:
    """Yield an alert for each version that has rows in the window and none in the reference."""
    for version, volume in monitor.unreferenced_versions.items():
        if count := int(volume.count_rows(np.arange(window.first_bucket, window.window_id + 1)).sum()):
            message = messages.UNREFERENCED_VERSION.format(
                version=version or messages.NO_VERSION, count=count
            )
            yield (
                version,
                Alert(
                    rules.NOT_CHECKED.kind, "critical", message, None, messages.UNREFERENCED_VERSION_ADVICE
                ),
            )
