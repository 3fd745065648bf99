"""Reads a monitor's incidents, worst first."""

from dataclasses import replace

from duckdb import DuckDBPyConnection

from driftline.findings.alerts import SEVERITY_RANKS
from driftline.incidents.records import MONITOR_ERROR
from driftline.reporting.derived_incidents import derive_incidents
from driftline.reporting.fetching import fetch_rows, render_table
from driftline.reporting.monitor_report import MAX_RESOLVED_INCIDENTS, MonitorReport, Row
from driftline.reporting.tables import list_report_tables


def add_incidents(
    connection: DuckDBPyConnection, report: MonitorReport, *, is_current: bool
) -> MonitorReport:
    """Return `report` with its rows of drift_incidents.

    That table describes only the present, and has no row for alerts that release 0.1.0 stored until the
    monitor's next run. In those cases the incidents are derived from the alerts.
    """
    if is_current and "drift_incidents" in list_report_tables(connection):
        stored = replace(report, incidents=_fetch_incidents(connection, report))
        if stored.open_incidents or not report.open_alerts:
            return stored
    return replace(report, incidents=_sort_incidents(report, derive_incidents(connection, report)))


def _fetch_incidents(connection: DuckDBPyConnection, report: MonitorReport) -> list[Row]:
    incidents = render_table("drift_incidents", report.name)
    if report.is_comparison:
        return _sort_incidents(report, fetch_rows(connection, f"from {incidents}"))
    current = fetch_rows(
        connection, f"from {incidents} where status <> 'resolved' and {not report.is_retired}"
    )
    # A merged or recomputed incident no longer has alerts of its own.
    resolved = fetch_rows(
        connection,
        f"""from {incidents} where resolution in ('passed', 'retired')
            order by resolved_at desc, incident_id limit {MAX_RESOLVED_INCIDENTS}""",
    )
    return _sort_incidents(report, current) + [_hide_masked_values(report, row) for row in resolved]


def _sort_incidents(report: MonitorReport, incidents: list[Row]) -> list[Row]:
    """At equal severity, causes precede effects: the feed, the features by score, and then the model."""
    scores = {row["feature"]: row["drift_score"] for row in report.features if row["drift_score"] is not None}
    return sorted(
        incidents,
        key=lambda row: (
            row["kind"] != MONITOR_ERROR,
            -SEVERITY_RANKS[row["severity"]],
            row["status"] == "resolved",
            row["kind"] == "performance",
            row["feature"] is not None,
            -scores.get(row["feature"], 1),
            row["feature"] or row["message"],
            row["started_at"],
        ),
    )


def _hide_masked_values(report: MonitorReport, incident: Row) -> Row:
    """A resolved incident may have been stored before its columns were masked."""
    if report.is_masked(incident["segment_column"]):
        return incident | {"message": None, "segment_column": None, "segment_value": None}
    return incident | {"message": None} if report.is_masked(incident["feature"]) else incident
