"""int_drift__health: the health of every monitor in drift_latest, whether or not it is in this run."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.config.durations import to_datetime
from driftline.config.time_zones import load_zone
from driftline.findings.health import ModelVerdict
from driftline.health.coverage import Coverage, combine_versions
from driftline.health.verdicts import assess_health, explain_status
from driftline.incidents.records import Incident
from driftline.messages import health as messages
from driftline.planning.plan import Monitor
from driftline.planning.schedule import MAX_GATE_AGE_STEPS, shift_time
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.runtime.stored_reports import StoredReport
from driftline.steps.model_status import read_model_verdicts
from driftline.steps.tables import read_rows, to_table


@dataclass(frozen=True)
class LatestState:
    """The columns of drift_latest that do not depend on incidents."""

    monitor: str
    status: str | None
    # Why the window has no verdict. NULL if it has one.
    no_verdict_reason: str | None = None
    not_checked: str | None = None
    stale_at: datetime | None = None
    model_status: str | None = None
    model_status_reason: str | None = None
    model_status_window_end: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class HealthRow(LatestState):
    """`source` is where the rest of the row is: `run`, `stored`, or `none` if the monitor has no window."""

    source: str
    health: str
    health_reason: str
    open_incident_count: int
    worst_severity: str | None
    has_verdict: bool


def decide_health(
    run: Run,
    stored_latest: StoredReport,
    stored_metrics: StoredReport,
    metrics: DuckDBPyRelation | None,
    windows: DuckDBPyRelation | None,
) -> pa.Table:
    """Return a row for each monitor and each serving version."""
    rows = []
    verdicts = (
        {}
        if metrics is None or windows is None
        else read_model_verdicts(run, stored_metrics, metrics, windows)
    )
    for source, state in _list_states(run, stored_latest.read_rows(), verdicts):
        incidents = [each for each in run.incidents if _is_affected(run, state.monitor, each)]
        verdict = assess_health(incidents, state.no_verdict_reason, state.status == "retired")
        rows.append(HealthRow(**asdict(state), **asdict(verdict), source=source))
    run.healths = {row.monitor: (row.health, row.health_reason) for row in rows}
    return to_table(HealthRow, rows)


def _is_affected(run: Run, name: str, incident: Incident) -> bool:
    """A monitor with a `version_column` has the incidents of all its versions."""
    return not incident.is_resolved and (
        name in incident.list_monitors()
        or name == find_configured_name(incident.monitor, run.variables.monitors)
    )


def _list_states(
    run: Run, stored_latest: DuckDBPyRelation, verdicts: dict[str, ModelVerdict]
) -> Iterator[tuple[str, LatestState]]:
    replaced = run.replaced_latest_names
    for monitor in run.monitors:
        if coverage := _get_coverage(run, monitor):
            yield "run", _create_state(run, monitor, coverage, verdicts.get(monitor.name))
    yield from (("none", LatestState(name, "error", messages.FAILED)) for name in run.alerting_errors)
    yield from (("none", LatestState(name, "retired")) for name in run.retired)
    has_health = {name for (name,) in stored_latest.filter("health is not null").select("monitor").fetchall()}
    for state in read_rows(LatestState, stored_latest):
        configured_name = find_configured_name(state.monitor, run.variables.monitors)
        if configured_name is None:
            yield "none", LatestState(state.monitor, "retired")
        elif configured_name not in replaced and state.monitor not in replaced:
            is_current_format = state.monitor in has_health
            yield (
                "stored",
                state
                if is_current_format
                else LatestState(state.monitor, state.status, explain_status(str(state.status))),
            )


def _get_coverage(run: Run, monitor: Monitor) -> Coverage | None:
    coverage = run.coverages.get(monitor.name)
    if coverage is None or coverage.row_count is None:
        return None
    if not monitor.is_total:
        return coverage
    versions = (each for each in run.due_monitors if each.version and each.configured_name == monitor.name)
    return combine_versions(coverage, {each.name: run.coverages[each.name] for each in versions})


def _create_state(run: Run, monitor: Monitor, coverage: Coverage, model: ModelVerdict | None) -> LatestState:
    stale_at = None
    if run.variables.as_of is None:
        local_time = to_datetime(
            shift_time(monitor.windows[-1].end, monitor.schedule.step, MAX_GATE_AGE_STEPS)
        )
        stale_at = (
            local_time.replace(tzinfo=load_zone(monitor.settings.timezone))
            .astimezone(UTC)
            .replace(tzinfo=None)
        )
    return LatestState(
        monitor.name,
        None,
        coverage.gap,
        coverage.not_checked,
        stale_at,
        *((model.status, model.reason, model.window_end) if model else (None, None, None)),
    )
