"""The checks on a window's rows, which follow from the plan alone."""

from collections.abc import Iterator

import numpy as np

from driftline.alerts import rules
from driftline.alerts.volume import (
    MIN_PHASE_WINDOWS,
    MIN_RECURRENCES,
    RECURRENCE_HISTORY,
    VolumeCalendar,
    compare_size,
    compute_min_size,
)
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.findings.details import NoRows, TooFewRows, UndatedRows, UnreferencedVersion, UnusualVolume
from driftline.planning.plan import Monitor, Window

# A larger share of undated rows is a warning.
MAX_UNDATED_SHARE = 0.05


def check_window_rows(monitor: Monitor, window: Window, calendar: VolumeCalendar) -> Iterator[Alert | Check]:
    """Yield the checks on the window's number of rows and on undated rows, and their alerts."""
    volume = monitor.volume
    index = int(volume.ends.searchsorted(window.end))
    row_findings = list(_check_row_counts(monitor, window, index, calendar))
    yield from row_findings
    # A version's rows come and go, so the total checks the volume.
    if monitor.version:
        if monitor.settings.segments:
            # An empty segment still alerts.
            yield Check(CheckName.VOLUME, detectable_effect=1)
        return
    yield from _check_unreferenced_versions(monitor, window)
    if not window.production_rows:
        yield from _check_silence(calendar, window, index)
    elif not monitor.schedule.has_time:
        yield Check(CheckName.VOLUME, detectable_effect=1)
    elif since := calendar.find_trailing_outage_start(index):
        yield Alert("no_data", "critical", NoRows(since))
    elif any(isinstance(each, Alert) for each in row_findings):
        yield Check(CheckName.VOLUME, reason=Reason.TOO_FEW_ROWS)
    else:
        yield from _check_volume(calendar, window)
    # Undated rows belong to no window, so only the newest alerts on them.
    if monitor.schedule.has_time and (not volume.undated_rows or index == len(volume.ends) - 1):
        yield Check(CheckName.UNDATED_ROWS, detectable_effect=MAX_UNDATED_SHARE)
        if volume.undated_rows:
            is_large = volume.undated_rows > MAX_UNDATED_SHARE * (volume.undated_rows + volume.dated_rows)
            yield Alert("undated_rows", "warning" if is_large else "info", UndatedRows(volume.undated_rows))


def _check_volume(calendar: VolumeCalendar, window: Window) -> Iterator[Alert | Check]:
    sizes, size = calendar.list_ordinary_sizes(window.start, window.end), window.production_rows
    # Without an ordinary size, only the loss of all rows alerts.
    if not sizes.any():
        yield Check(CheckName.VOLUME, detectable_effect=1)
        return
    sizes = sizes[sizes > 0]
    low, typical, high = np.quantile(sizes, [0.25, 0.5, 0.75], method="nearest").tolist()
    duration = calendar.measure_duration(window.start, window.end)
    low, high = low * min(duration, 1), high * max(duration, 1)
    # A lasting change enters the quartiles from the newest sizes, which come first.
    oldest = float(np.median(sizes[-MIN_PHASE_WINDOWS:]))
    reason = Reason.NEW_LEVEL if compare_size(size, oldest, oldest) else None
    yield Check(CheckName.VOLUME, None, min(1, 1 - compute_min_size(low) / typical), reason)
    if compare_size(size, low, high) and not calendar.is_recurring(window.start, window.end, size):
        yield Alert("volume", "warning", UnusualVolume(size, typical))


def _check_silence(calendar: VolumeCalendar, window: Window, index: int) -> Iterator[Alert | Check]:
    """An empty window alerts, unless it precedes the feed or the feed ordinarily pauses then."""
    schedule, buckets = calendar.schedule, calendar.volume.occupied_buckets
    if len(buckets) and buckets[0] <= window.window_id:
        since = calendar.find_outage_start(index)
        yield (
            Alert("no_data", "critical", NoRows(since))
            if since
            else Check(CheckName.VOLUME, reason=Reason.EXPECTED_PAUSE)
        )
    elif not len(buckets) or schedule.get_bucket_start(int(buckets[0]) + 1) > schedule.as_of:
        yield Alert("no_data", "critical", NoRows(None))
    else:
        yield Check(CheckName.VOLUME, reason=Reason.NO_ROWS)


def _check_row_counts(
    monitor: Monitor, window: Window, index: int, calendar: VolumeCalendar
) -> Iterator[Alert | Check]:
    """A side that has become too small to check alerts, unless the feed is usually that small then."""
    min_rows, reference_rows = monitor.settings.min_rows, window.reference_rows
    # A rolling baseline that is too small repeats an alert on earlier windows, unless the log has lost it.
    has_reference = reference_rows >= min_rows or monitor.is_total or bool(window.baseline)
    if has_reference and not window.production_rows:
        yield Check(CheckName.ROW_COUNT, reason=Reason.NO_ROWS)
        return
    if has_reference and (window.production_rows >= min_rows or monitor.version):
        yield Check(CheckName.ROW_COUNT)
        return
    stored = () if monitor.is_rebuild else monitor.history.windows.values()
    was_checked = any(each.status == "ok" and each.end <= window.end for each in stored)
    # The only window that had a verdict may have been computed again since.
    was_checked |= (
        window.is_latest
        and not monitor.version
        and any(status.was_checked for status in monitor.column_statuses)
    )
    if not has_reference:
        details, is_alert = TooFewRows("reference", reference_rows, min_rows), was_checked
    else:
        filled = np.flatnonzero(monitor.volume.sizes[:index] >= min_rows)[-RECURRENCE_HISTORY:]
        if len(filled) and (
            (np.diff(filled) > index - filled[-1]).sum() >= MIN_RECURRENCES
            or (monitor.schedule.has_time and calendar.is_expected_low_volume(index, int(filled[-1])))
        ):
            yield Check(CheckName.ROW_COUNT, reason=Reason.EXPECTED_PAUSE)
            return
        details = TooFewRows("window", window.production_rows, min_rows)
        is_alert = was_checked or len(filled) > 0
    reason = Reason.NO_BASELINE if window.baseline == range(0) else Reason.TOO_FEW_ROWS
    yield (
        Alert(rules.NOT_CHECKED.kind, "critical", details)
        if is_alert
        else Check(CheckName.ROW_COUNT, reason=reason)
    )


def _check_unreferenced_versions(monitor: Monitor, window: Window) -> Iterator[Alert]:
    """Yield an alert for each version that has rows in the window and none in the reference."""
    for version, volume in monitor.unreferenced_versions.items():
        if count := int(volume.count_rows(np.arange(window.first_bucket, window.window_id + 1)).sum()):
            details, column = UnreferencedVersion(count), monitor.settings.version_column
            yield Alert(rules.NOT_CHECKED.kind, "critical", details, None, column, version)
