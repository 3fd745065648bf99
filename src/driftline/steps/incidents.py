"""int_drift__incidents: brings the stored incidents into line with the alerts and with the run's errors."""

from collections import defaultdict

import pyarrow as pa

from driftline.alerts.acceptance import apply_acceptance
from driftline.config.durations import to_datetime
from driftline.findings.alerts import Alert, Details
from driftline.incidents.evidence import WindowAlert
from driftline.incidents.records import Incident
from driftline.incidents.tracking import IncidentLedger, MonitorState
from driftline.planning.plan import Monitor
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.runtime.stored_reports import StoredReport
from driftline.steps.incident_evidence import EvidenceReader, EvidenceTables
from driftline.steps.tables import read_rows, to_table


def update_incidents(run: Run, stored_incidents: StoredReport, tables: EvidenceTables) -> pa.Table:
    """Return all incidents. Those of a monitor that `drift_only` leaves out are unchanged."""

    def get_family_name(name: str) -> str:
        return find_configured_name(name, run.variables.monitors) or name

    stored, plans = defaultdict(list), defaultdict(list)
    for incident in read_rows(Incident, stored_incidents.read_rows()):
        stored[get_family_name(incident.monitor)].append(incident)
    for monitor in run.monitors:
        plans[monitor.configured_name].append(monitor)
    as_of = (run.variables.as_of or run.computed_at).replace(tzinfo=None, microsecond=0)
    evidence = EvidenceReader(run, tables).read_evidence() if plans else {}
    run.incidents = []
    for name in sorted({*stored, *plans, *map(get_family_name, run.errors)}):
        ledger = IncidentLedger(name, stored[name], as_of, run.computed_at)
        if name in plans:
            family = {key: each for key, each in evidence.items() if get_family_name(key) == name}
            with run.isolate_failure(name):
                ledger.record_evidence(family, _get_state(run, plans[name]))
        if name not in run.variables.monitors or name in run.retired:
            ledger.retire_all()
        else:
            for failed_name, error in run.errors.items():
                if get_family_name(failed_name) == name:
                    ledger.record_error(failed_name, error)
        run.incidents += ledger.incidents.values()
    return to_table(Incident, run.incidents)


def _get_state(run: Run, monitors: list[Monitor]) -> MonitorState:
    """`monitors` has a monitor's plan, followed by those of its versions."""
    latest = next((window for each in monitors for window in each.windows if window.is_latest), None)

    def get_accepted_reason(alert: WindowAlert) -> str | None:
        if latest is None:
            return alert.accepted_reason
        unaccepted = Alert(alert.kind, "warning", Details(), alert.feature)
        return apply_acceptance(monitors[-1], latest, unaccepted).accepted_reason

    return MonitorState(
        latest_end=to_datetime(latest.end) if latest else None,
        is_first_run=monitors[0].is_rebuild or not monitors[0].history.windows,
        computed_ends={to_datetime(window.end) for each in monitors for window in each.windows},
        get_accepted_reason=get_accepted_reason,
        failed_monitors=list(run.errors),
    )
