"""Reads the incidents of a monitor and its versions, worst first."""

from collections.abc import Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from driftline.findings.alerts import SEVERITY_RANKS
from driftline.incidents.records import MONITOR_ERROR
from driftline.reporting.derived_incidents import derive_incidents
from driftline.reporting.fetching import fetch_rows, render_table
from driftline.reporting.monitor_report import (
    MAX_RESOLVED_INCIDENTS,
    MonitorReport,
    Row,
    list_affected_monitors,
)
from driftline.reporting.tables import list_report_tables


def add_current_incidents(
    connection: DuckDBPyConnection, family: Sequence[MonitorReport]
) -> list[MonitorReport]:
    """Return the reports of a monitor and its versions with their rows of drift_incidents.

    That table has no row for alerts that release 0.1.0 stored until the monitor's next run.
    """
    if "drift_incidents" not in list_report_tables(connection):
        return add_derived_incidents(connection, family)
    # A merged or recomputed incident no longer has alerts of its own.
    incidents = _fetch_incidents(
        connection, family, "coalesce(resolution, '') not in ('merged', 'recomputed')"
    )
    lacks_incidents = not any(row["status"] == "open" for row in incidents) and any(
        report.open_alerts and not report.has_health for report in family
    )
    return (
        add_derived_incidents(connection, family) if lacks_incidents else _assign_incidents(family, incidents)
    )


def add_derived_incidents(
    connection: DuckDBPyConnection, family: Sequence[MonitorReport]
) -> list[MonitorReport]:
    """Return the reports with the incidents that their alerts show, whatever drift_incidents says today."""
    return _assign_incidents(family, derive_incidents(connection, family))


def add_comparison_incidents(
    connection: DuckDBPyConnection, family: Sequence[MonitorReport]
) -> list[MonitorReport]:
    """Return the reports of a comparison with the incidents of all of its windows.

    A comparison covers every window, so an incident that had an unaccepted alert counts as open, at its peak
    severity, even if it has a `resolved_at`. Its health and its model's status follow from that.
    """
    incidents = [
        row | {"status": "accepted"}
        if row["peak_severity"] == "info"
        else row | {"status": "open", "severity": row["peak_severity"], "accepted_reason": None}
        for row in _fetch_incidents(connection, family)
    ]
    return _assign_incidents(family, incidents)


def _fetch_incidents(
    connection: DuckDBPyConnection, family: Sequence[MonitorReport], condition: str = "true"
) -> list[Row]:
    return fetch_rows(
        connection,
        f"""from {render_table("drift_incidents", *(report.name for report in family))} where {condition}
            order by resolved_at desc, incident_id""",
    )


def _assign_incidents(family: Sequence[MonitorReport], incidents: list[Row]) -> list[MonitorReport]:
    """Give each report the incidents that name it. One that names only retired versions is the total's."""
    active_names = {report.name for report in family if not report.is_retired}
    unresolved = [row for row in incidents if row["status"] != "resolved"]
    reports = []
    for report in family:
        own, of_versions = [], []
        for row in [] if report.is_retired else unresolved:
            names = list_affected_monitors(row)
            if report.name in names or (not report.is_version and active_names.isdisjoint(names)):
                own.append(row)
            elif not report.is_version:
                of_versions.append(row)
        resolved = [
            _hide_masked_values(report, row)
            for row in incidents
            if row["status"] == "resolved" and report.name in list_affected_monitors(row)
        ]
        reports.append(
            replace(
                report,
                incidents=_sort_incidents(report, own) + resolved[:MAX_RESOLVED_INCIDENTS],
                version_incidents=_sort_incidents(report, of_versions),
            )
        )
    return reports


def _sort_incidents(report: MonitorReport, incidents: list[Row]) -> list[Row]:
    """At equal severity, causes precede effects: the feed, the features by score, and then the model.

    The prediction, the target and features whose change is harmless are no causes, so they follow the model.
    Incidents of a comparison that have ended follow the others, and the one that ended last leads them.
    """
    scores = {row["feature"]: row["drift_score"] for row in report.features if row["drift_score"] is not None}
    secondary_columns = {row["column_name"] for row in report.outcome_columns} | {
        row["feature"] for row in report.feature_impact if row["is_harmless"]
    }
    ends = sorted({row["resolved_at"] for row in incidents} - {None}, reverse=True)
    end_ranks = {end: rank for rank, end in enumerate([None, *ends])}
    return sorted(
        incidents,
        key=lambda row: (
            row["kind"] != MONITOR_ERROR,
            -SEVERITY_RANKS[row["severity"]],
            end_ranks[row["resolved_at"]],
            row["feature"] in secondary_columns,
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
