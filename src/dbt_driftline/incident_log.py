"""Writes incidents and unchecked monitors to dbt's log: when a run ends, and when a gate fails."""

from contextlib import suppress
from typing import Any

from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note

from driftline.engines.base import Engine
from driftline.errors import EngineError
from driftline.findings.alerts import SEVERITY_RANKS
from driftline.findings.health import Health
from driftline.incidents.records import Incident
from driftline.notifications.store import read_incidents
from driftline.notifications.wording import format_log_lines, remove_control_characters
from driftline.reporting.formatting import format_count
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run


def log_run_health(run: Run) -> None:
    """Log the selected monitors' open and accepted incidents, and why any of them is unchecked."""
    selected = run.variables.selected
    incidents = [
        incident
        for incident in run.incidents
        if not incident.is_resolved
        and find_configured_name(incident.monitor, run.variables.monitors) in selected
    ]
    if incidents:
        open_count = sum(incident.status == "open" for incident in incidents)
        accepted = f", {len(incidents) - open_count} accepted" if open_count < len(incidents) else ""
        heading = f"Driftline: {format_count(open_count, 'open incident')}{accepted}"
        _log_lines(heading, format_log_lines(incidents), EventLevel.WARN if open_count else EventLevel.INFO)
    if lines := [
        remove_control_characters(f"{name}: {reason}")
        for name, (health, reason) in run.healths.items()
        if health == Health.UNCHECKED and name in selected
    ]:
        _log_lines(f"Driftline: {format_count(len(lines), 'unchecked monitor')}", lines, EventLevel.WARN)


def log_gate_failures(
    engine: Engine, gate_name: str, select: str, incident_table: str, min_severity: str, lists_incidents: bool
) -> None:
    """Log the incidents of the monitors that fail a gate's `select`, and why the others have no verdict."""
    failures: list[Any] = []
    incidents: list[Incident] = []
    # The test itself reports an error in its select.
    with suppress(EngineError):
        failures = engine.fetch_values(
            f"select monitor, kind, first_seen_at, message from ({select}) as failures"
        )
        if failures and lists_incidents:
            incidents = read_incidents(engine, incident_table, "status = 'open'")
    names = {monitor for monitor, *_ in failures}
    incidents = [
        incident
        for incident in incidents
        if any(find_configured_name(name, names) for name in incident.list_monitors())
        and SEVERITY_RANKS[incident.severity] >= SEVERITY_RANKS[min_severity]
    ]
    lines = [
        remove_control_characters(f"{monitor}: {message}")
        for monitor, kind, first_seen_at, message in failures
        if kind == "not_checked" and first_seen_at is None
    ]
    if lines := lines + format_log_lines(incidents):
        _log_lines(f"Driftline: the test {gate_name} does not pass", lines, EventLevel.WARN)


def _log_lines(heading: str, lines: list[str], level: EventLevel) -> None:
    fire_event(Note(msg="\n  ".join([heading, *lines])), level=level)
