"""int_drift__incidents: brings the stored incidents into line with the alerts and with the run's errors."""

from collections import defaultdict

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts import messages
from driftline.alerts.acceptance import apply_acceptance
from driftline.alerts.rules import Alert
from driftline.config.durations import to_datetime
from driftline.incidents.evidence import WindowAlert
from driftline.incidents.records import MONITOR_ERROR, Incident
from driftline.incidents.tracking import IncidentLedger, MonitorState
from driftline.planning.plan import Monitor, Window
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.steps.incident_evidence import EvidenceReader
from driftline.steps.tables import read_rows, to_table


def update_incidents(run: Run, stored_incidents: DuckDBPyRelation) -> pa.Table:
    """Return all incidents. Those of a monitor that `drift_only` leaves out are unchanged."""
    stored = defaultdict(list)
    for incident in read_rows(Incident, stored_incidents):
        stored[incident.monitor].append(incident)
    monitors = {monitor.name: monitor for monitor in run.monitors}
    as_of = (run.variables.as_of or run.computed_at).replace(tzinfo=None, microsecond=0)
    ledgers = {
        name: IncidentLedger(name, stored[name], as_of, run.computed_at)
        for name in sorted({*stored, *monitors, *run.errors})
    }
    evidence = EvidenceReader(run).read_evidence() if monitors else {}
    for name, ledger in ledgers.items():
        if name in monitors:
            with run.isolate_failure(name):
                ledger.record_evidence(evidence[name], _get_state(monitors[name]))
                ledger.resolve_all("passed", MONITOR_ERROR)
        if _is_retired(run, name, monitors):
            ledger.resolve_all("retired")
        elif name in run.errors:
            ledger.record_error(f"{messages.MONITOR_ERROR}{run.errors[name]}")
    run.incidents = [incident for ledger in ledgers.values() for incident in ledger.incidents.values()]
    return to_table(Incident, run.incidents)


def _get_latest_window(monitor: Monitor | None) -> Window | None:
    return next((window for window in monitor.windows if window.is_latest), None) if monitor else None


def _get_state(monitor: Monitor) -> MonitorState:
    latest = _get_latest_window(monitor)

    def get_accepted_reason(alert: WindowAlert) -> str | None:
        if latest is None:
            return alert.accepted_reason
        unaccepted = Alert(alert.kind, "warning", alert.message, alert.feature)
        return apply_acceptance(monitor, latest, unaccepted).accepted_reason

    return MonitorState(
        latest_end=to_datetime(latest.end) if latest else None,
        is_first_run=monitor.is_rebuild or not monitor.history.windows,
        computed_ends={to_datetime(window.end) for window in monitor.windows},
        get_accepted_reason=get_accepted_reason,
    )


def _is_retired(run: Run, name: str, monitors: dict[str, Monitor]) -> bool:
    """Return whether a monitor is past its `end`, is not configured, or is a version without rows."""
    configured_name = find_configured_name(name, run.variables.monitors)
    if configured_name is None or configured_name in run.retired:
        return True
    if configured_name == name or name in run.errors or _get_latest_window(monitors.get(name)):
        return False
    total_window = _get_latest_window(monitors.get(configured_name))
    return bool(total_window and total_window.production_rows)
