"""Derives incidents from alerts, for an earlier window or a database that has no drift_incidents."""

from collections import Counter
from dataclasses import asdict

from duckdb import DuckDBPyConnection

from driftline.incidents.evidence import Evidence, WindowAlert, WindowStatus
from driftline.incidents.tracking import IncidentLedger, MonitorState
from driftline.reporting.fetching import fetch_rows, render_table, render_time
from driftline.reporting.monitor_report import MonitorReport, Row, convert_row


def derive_incidents(connection: DuckDBPyConnection, report: MonitorReport) -> list[Row]:
    """Return the incidents that were open or accepted at the report's window, as rows of drift_incidents."""
    summary = report.summary
    ledger = IncidentLedger(report.name, [], summary["computed_at"], summary["computed_at"])
    if report.has_window:
        state = MonitorState(
            latest_end=summary["window_end"],
            is_first_run=True,
            computed_ends=(),
            get_accepted_reason=lambda alert: alert.accepted_reason,
        )
        ledger.record_evidence({report.name: _read_evidence(connection, report)}, state)
    for alert in report.alerts if report.has_failed else ():
        ledger.record_error(report.name, alert["message"])
    return [asdict(incident) for incident in ledger.incidents.values() if not incident.is_resolved]


def _read_evidence(connection: DuckDBPyConnection, report: MonitorReport) -> Evidence:
    end = report.summary["window_end"]

    def fetch_earlier(columns: str, table: str, condition: str = "true") -> list[Row]:
        return fetch_rows(
            connection,
            f"""select {columns} from {render_table(table, report.name)}
                where window_end <= {render_time(end)} and {condition} order by window_end""",
        )

    alerts = [*fetch_earlier("*", "drift_alerts", f"window_end < {render_time(end)}"), *report.alerts]
    windows = [*(window for window in report.history if window["window_end"] < end), report.summary]
    evidence = Evidence(
        alerts=[convert_row(alert, WindowAlert) for alert in alerts],
        windows={window["window_end"]: convert_row(window, WindowStatus) for window in windows},
        unchecked_subjects={
            (row["window_end"], row["feature"])
            for row in fetch_earlier("window_end, feature", "drift_features", "status <> 'ok'")
        },
        measured_features={row["feature"]: row["measure_of"] for row in report.features if row["measure_of"]},
    )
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
