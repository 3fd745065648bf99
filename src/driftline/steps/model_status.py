"""Reads the evidence for each model's status from drift_performance."""

from collections import defaultdict
from dataclasses import fields

from duckdb import DuckDBPyRelation

from driftline.engines.dialects import DUCKDB
from driftline.findings.health import ModelVerdict
from driftline.health.model_status import IncidentRow, MetricRow, decide_model_status
from driftline.planning.plan import WHOLE_TABLE
from driftline.runtime.run import Run
from driftline.runtime.stored_reports import StoredReport


def read_model_verdicts(
    run: Run, stored_metrics: StoredReport, fresh_metrics: DuckDBPyRelation, windows: DuckDBPyRelation
) -> dict[str, ModelVerdict]:
    """Return the verdict of each of the run's monitors that has a task, by name."""
    names = [monitor.name for monitor in run.monitors if monitor.task]
    if not names:
        return {}
    metrics, incidents = defaultdict(list), defaultdict(list)
    stored = stored_metrics.select_rows(run.engine.dialect.render_is_in("monitor", names))
    select = _select_metrics(
        f"({stored})", f"({fresh_metrics.sql_query()})", f"({windows.sql_query()})", names
    )
    for name, *values in run.workspace.engine.fetch_values(select):
        metrics[name].append(MetricRow(*values))
    for incident in sorted(run.incidents, key=lambda incident: incident.sort_key):
        row = IncidentRow(*(getattr(incident, field.name) for field in fields(IncidentRow)))
        for name in incident.list_monitors():
            incidents[name].append(row)
    return {name: decide_model_status(metrics[name], incidents[name]) for name in names}


def _select_metrics(stored: str, fresh: str, windows: str, monitor_names: list[str]) -> str:
    """Select the newest window, the newest whose labels are due, the newest with a verdict, and later alerts.

    The newest window is read as this run computed it, as incidents read it.
    """
    columns = ", ".join(field.name for field in fields(MetricRow))
    return f"""select monitor, {columns} from (
        select *,
            max(window_end) over (partition by monitor) as newest_end,
            max(case when not is_provisional then window_end end) over (partition by monitor) as due_end,
            max(case when is_worse is not null and realized_value is not null and not is_provisional
                and coalesce(evidence, 'realized') = 'realized' then window_end end)
                over (partition by monitor) as labelled_end
        from (
            select monitor, {columns} from {stored} as stored
            left join (
                select monitor as latest_monitor, window_end as latest_end from {windows} where is_latest
            ) as latest on latest_monitor = monitor
            where (latest_end is null or window_end < latest_end)
                and metric not in ('prediction_drift', 'target_drift')
            union all
            select monitor, {columns} from {fresh} as fresh
            inner join {windows} as windows
                on windows.monitor_id = fresh.monitor_id and windows.window_id = fresh.window_id
            where is_latest and segment_id = {WHOLE_TABLE} and feature is null
        ) as metrics
        where {DUCKDB.render_is_in("monitor", monitor_names)}
    ) as dated
    where window_end in (newest_end, due_end, labelled_end)
        or (alert and (labelled_end is null or window_end > labelled_end))"""
