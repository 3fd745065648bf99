"""Applies `accepted`: an accepted alert is kept with its reason, and needs no look."""

from dataclasses import replace

from driftline.findings.alerts import Alert
from driftline.planning.plan import Monitor, Window


def apply_acceptance(monitor: Monitor, window: Window, alert: Alert) -> Alert:
    """Return the alert, as `info` with a reason if it is accepted. The newest window is judged as of now."""
    name = (alert.feature or "").lower()
    parents = {
        column.measure_of.lower()
        for column in monitor.columns
        if column.measure_of and column.name.lower() == name
    }
    local_time = monitor.schedule.as_of if window.is_latest else window.end
    entries = [
        entry
        for entry in monitor.settings.accepted
        if alert.kind in entry.kinds and entry.applies_to({name, *parents}, local_time)
    ]
    if not entries or alert.severity == "info":
        return alert
    return replace(
        alert,
        severity="info",
        accepted_reason=" ".join(entry.reason for entry in entries),
        # A snoozed fault is expected to end, so it does not become a rolling baseline.
        requires_recovery=alert.requires_recovery and all(entry.until for entry in entries),
    )


def renew_alert(monitor: Monitor, window: Window, alert: Alert) -> Alert:
    """Return an earlier window's alert for `window`, under the acceptance and masking that now apply."""
    if any(feature.is_masked and feature.name == alert.feature for feature in monitor.features):
        alert = replace(alert, details=alert.details.mask_values())
    if alert.accepted_reason:
        alert = replace(alert, severity="warning", accepted_reason=None)
    return apply_acceptance(monitor, window, alert)
