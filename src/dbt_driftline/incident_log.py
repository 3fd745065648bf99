"""Writes incidents to dbt's log: when a run ends, and when a gate fails."""

from contextlib import suppress

from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note

from driftline.alerts.messages import NO_RECENT_WINDOW, NO_VERDICT_YET
from driftline.engines.base import Engine
from driftline.errors import EngineError
from driftline.incidents.records import SEVERITY_RANKS, Incident
from driftline.notifications.store import read_incidents
from driftline.notifications.wording import format_log_lines, remove_control_characters
from driftline.reporting.formatting import format_count
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run


def log_run_incidents(run: Run) -> None:
    """Log the open and accepted incidents of the selected monitors, if there are any."""
    incidents = [
        incident
        for incident in run.incidents
        if not incident.is_resolved
        and find_configured_name(incident.monitor, run.variables.monitors) in run.variables.selected
    ]
    if not incidents:
        return
    open_count = sum(incident.status == "open" for incident in incidents)
    accepted = f", {len(incidents) - open_count} accepted" if open_count < len(incidents) else ""
    heading = f"Driftline: {format_count(open_count, 'open incident')}{accepted}"
    _log_lines(heading, format_log_lines(incidents), EventLevel.WARN if open_count else EventLevel.INFO)


def log_gate_failures(
    engine: Engine, gate_name: str, select: str, incident_table: str, min_severity: str, lists_incidents: bool
) -> None:
    """Log the incidents behind the rows of a gate's `select`, and the rows that have none."""
    failures: list[tuple[object, ...]] = []
    incidents: list[Incident] = []
    # The test itself reports an error in its select, and drift_incidents is absent right after an upgrade.
    with suppress(EngineError):
        failures = engine.fetch_values(f"select monitor, window_end, message from ({select}) as failures")
        if failures:
            incidents = read_incidents(engine, incident_table, "status = 'open'")
    failed_windows = {(monitor, end) for monitor, end, _ in failures}
    incidents = [
        incident
        for incident in incidents
        if (incident.monitor, incident.last_window_end) in failed_windows
        and SEVERITY_RANKS[incident.severity] >= SEVERITY_RANKS[min_severity]
    ]
    explained_windows = {(incident.monitor, incident.last_window_end) for incident in incidents}
    lines = [
        remove_control_characters(f"{monitor}: {message}")
        for monitor, end, message in failures
        if (monitor, end) not in explained_windows or message in (NO_RECENT_WINDOW, NO_VERDICT_YET)
    ]
    if lines := lines + format_log_lines(incidents if lists_incidents else []):
        _log_lines(f"Driftline: the test {gate_name} does not pass", lines, EventLevel.WARN)


def _log_lines(heading: str, lines: list[str], level: EventLevel) -> None:
    fire_event(Note(msg="\n  ".join([heading, *lines])), level=level)
