"""Reads the details of one monitor at one window, and its history up to then."""

from datetime import datetime

from duckdb import DuckDBPyConnection

from driftline.reporting.fetching import (
    SEVERITY_RANK,
    fetch_rows,
    render_has_ended,
    render_table,
    render_time,
)
from driftline.reporting.monitor_report import (
    MAX_EARLIER_CELLS,
    MAX_HEAT_MAP_WINDOWS,
    MAX_SEGMENT_ROWS,
    MonitorReport,
    Row,
)
from driftline.reporting.tables import list_report_tables

ALERT_ORDER = f"""{SEVERITY_RANK}, segment_column nulls first, first_seen_at desc, feature nulls first, kind,
    segment_value"""
CHECK_ORDER = "feature nulls last, check_name, reason_code"


def read_window(
    connection: DuckDBPyConnection, summary: Row, *, until: datetime | None, is_last_run: bool
) -> MonitorReport:
    """Return the stored details of the window of `summary`, and the history through `until`."""

    def select(table: str) -> str:
        return render_table(f"drift_{table}", summary["monitor"])

    has_window = summary["status"] not in ("error", "retired")
    # The details of an earlier, successful run would make a failed or retired monitor look current.
    in_window = f"window_end = {render_time(summary['window_end'] if has_window else None)}"
    in_history = render_has_ended(until)
    in_heat_map = f"""window_end in (
        select window_end from {select("summary")} where {in_history}
        order by window_end desc limit {MAX_HEAT_MAP_WINDOWS})"""
    # Splits and columns are stored for the last run only, so they do not describe an earlier window.
    in_last_run = str(is_last_run and has_window)
    # An alert in a segment does not set the feature's own `alert`.
    scores = f"""(
        select drift_features.*, severity_rank, alert is true or severity_rank is not null as has_alert
        from {select("features")} left join (
            select window_end, feature, min({SEVERITY_RANK}) as severity_rank from {select("alerts")}
            where severity <> 'info' group by all) using (window_end, feature)
        where {in_heat_map} or {in_window})"""
    cells = f"""(
        from {scores} where window_end is distinct from {render_time(summary["window_end"])}
            and feature in (select feature from {select("features")} where {in_window})
        order by has_alert desc, window_end desc, drift_score desc, feature limit {MAX_EARLIER_CELLS})"""
    queries = {
        "scores": f"select window_end, feature, drift_score, has_alert from {scores}",
        "performance": f"from {select('performance')} where {in_history} order by metric, window_end",
        "features": f"""
            from (
                select *, count_if(has_alert) over by_feature as alert_window_count,
                    max(window_end) filter (has_alert) over by_feature as last_alert_end
                from {scores} window by_feature as (partition by feature))
            left join (select * exclude (monitor, window_start, computed_at) from {select("drivers")})
                using (window_end, feature)
            where {in_window}
            order by has_alert desc, severity_rank, if(has_alert, null, last_alert_end) desc,
                if(has_alert, drift_score, null) desc, drift_detected is true desc,
                if(cause is null, null, importance_rank), drift_score desc, feature""",
        "bins": f"from {select('distributions')} where {in_window} order by feature, bin_order",
        "alerts": f"from {select('alerts')} where {in_window} order by {ALERT_ORDER}",
        "segments": f"""
            select *, count(*) over () as flagged_row_count from {select("segments")}
            where {in_window} and (alert or segment_rank = 1 and feature in (
                select feature from {select("features")} where {in_window} and (alert or drift_detected)))
            order by alert is true desc, segment_rank, drift_score desc,
                feature, segment_column, segment_value
            limit {MAX_SEGMENT_ROWS}""",
        "segment_columns": f"select distinct segment_column from {select('segments')} where {in_window}",
        "splits": f"from {select('splits')} where {in_last_run} order by is_recommended desc, split",
        "unwatched_columns": f"""
            from {select("columns")} where {in_last_run} and not is_watched order by column_name""",
        "outcome_columns": f"""
            from {select("columns")} where role in ('prediction', 'target') order by role""",
        "masked_columns": f"select column_name from {select('columns')} where is_masked",
    }
    earlier_queries = {
        "earlier_cells": f"from {cells}",
        "earlier_bins": f"""
            from {select("distributions")} semi join {cells} using (window_end, feature)
            order by bin_order""",
        "earlier_alerts": f"""
            from {select("alerts")} semi join {cells} using (window_end, feature) order by {ALERT_ORDER}""",
    }
    optional_queries = {
        "checks": f"from {select('checks')} where {in_window} order by {CHECK_ORDER}",
        "segment_performance": f"from {select('segment_performance')} where {in_window}",
        "feature_impact": f"from {select('feature_impact')} where {in_window} order by impact_rank, feature",
    }
    tables = list_report_tables(connection)
    history = fetch_rows(connection, f"from {select('summary')} where {in_history} order by window_end")
    if any(row["window_end"] != summary["window_end"] for row in history):
        queries |= earlier_queries
    queries |= {name: query for name, query in optional_queries.items() if f"drift_{name}" in tables}
    sections: dict[str, list[Row]] = {name: [] for name in earlier_queries | optional_queries}
    sections |= {name: fetch_rows(connection, query) for name, query in queries.items()}
    return MonitorReport(
        summary,
        history=history,
        **sections,
        incidents=[],
        version_incidents=[],
        notes=[],
        inputs={},
        is_comparison=False,
        lacks_current_window=False,
    )
