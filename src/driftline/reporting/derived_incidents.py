"""Derives incidents from alerts, for an earlier window or a database that has no drift_incidents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from duckdb import DuckDBPyConnection

from driftline.incidents.evidence import CheckResult, Evidence, WindowAlert, WindowStatus
from driftline.incidents.records import MONITOR_ERROR
from driftline.incidents.tracking import IncidentLedger, MonitorState
from driftline.messages.stored_text import split_message
from driftline.reporting.fetching import fetch_rows, render_table, render_time
from driftline.reporting.monitor_report import MonitorReport, Row, convert_row
from driftline.reporting.tables import list_report_tables


def derive_incidents(connection: DuckDBPyConnection, family: Sequence[MonitorReport]) -> list[Row]:
    """Return the incidents of a monitor and its versions that were unresolved at their reports' windows."""
    computed_at = max(filter(None, (report.summary["computed_at"] for report in family)), default=None)
    if computed_at is None:
        return []
    ledger = IncidentLedger(family[0].configured_name, [], computed_at, computed_at)
    if ends := [report.summary["window_end"] for report in family if report.has_window]:
        state = MonitorState(
            latest_end=max(ends),
            is_first_run=True,
            computed_ends=(),
            get_accepted_reason=lambda alert: alert.accepted_reason,
        )
        evidence = {
            report.name: _read_evidence(connection, report)
            for report in family
            if report.has_window or (report.is_retired and report.history)
        }
        ledger.record_evidence(evidence, state)
    errors = {
        report.name: split_message(alert["message"], alert["recommendation"])[0]
        for report in family
        if report.has_failed
        for alert in report.alerts
    }
    for name, error in errors.items():
        ledger.record_error(name, error)
    # The stored message of a failure is already worded, and the ledger would word it again.
    return [
        asdict(incident) | ({"message": errors[incident.monitor]} if incident.kind == MONITOR_ERROR else {})
        for incident in ledger.incidents.values()
        if not incident.is_resolved
    ]


def _read_evidence(connection: DuckDBPyConnection, report: MonitorReport) -> Evidence:
    # A retired version has only its history, whose open alerts its successor inherits.
    newest = report.summary if report.has_window else report.history[-1]
    end = newest["window_end"]

    def fetch_earlier(columns: str, table: str, condition: str = "true") -> list[Row]:
        return fetch_rows(
            connection,
            f"""select {columns} from {render_table(table, report.name)}
                where window_end <= {render_time(end)} and {condition} order by window_end""",
        )

    is_stored = f"window_end < {render_time(end)}" if report.has_window else "true"
    alerts = [*fetch_earlier("*", "drift_alerts", is_stored), *report.alerts]
    windows = [*(window for window in report.history if window["window_end"] < end), newest]
    evidence = Evidence(
        alerts=[convert_row(alert, WindowAlert) for alert in alerts],
        windows={window["window_end"]: convert_row(window, WindowStatus) for window in windows},
        unchecked_subjects={
            (row["window_end"], row["feature"])
            for row in fetch_earlier("window_end, feature", "drift_features", "status <> 'ok'")
        },
        measured_features={row["feature"]: row["measure_of"] for row in report.features if row["measure_of"]},
    )
    if "drift_checks" in list_report_tables(connection):
        has_alert = "(feature is null or lower(feature) in (select lower(feature) from drift_alerts))"
        for row in fetch_earlier("*", "drift_checks", has_alert):
            key = (row["window_end"], row["feature"] and row["feature"].lower(), row["check_name"])
            evidence.checks[key] = convert_row(row, CheckResult)
    drivers = fetch_earlier("*", "drift_drivers", "cause not in ('calendar', 'identifier')")
    for row in sorted(drivers, key=lambda row: row["importance_rank"]):
        evidence.drivers[row["window_end"]].append(row["feature"])
    # A segment is named only if it alone alerts among those of its column.
    segments = [row for row in report.segments if row["alert"]]
    alert_counts = Counter((row["feature"], row["segment_column"]) for row in segments)
    for row in reversed(segments):
        if alert_counts[row["feature"], row["segment_column"]] == 1:
            evidence.responsible_segments[end, row["feature"]] = row["segment_column"], row["segment_value"]
    return evidence
