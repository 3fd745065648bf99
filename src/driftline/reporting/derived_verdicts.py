"""Applies the rules in `health` where drift_latest has no verdict.

That is so for an earlier window, for all windows of a comparison, and in a database of an earlier format.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace

from driftline.findings.checks import Check, CheckName, Reason
from driftline.health.coverage import Coverage, assess_checks, combine_versions
from driftline.health.model_status import IncidentRow, MetricRow, decide_model_status
from driftline.health.verdicts import assess_health, explain_status
from driftline.incidents.records import Incident
from driftline.messages import health as messages
from driftline.reporting.monitor_report import MonitorReport, Row, convert_row
from driftline.statistics.metrics import METRICS_BY_NAME

UNRECORDED_CHECKS = "unknown, because the window was stored before Driftline recorded its checks"


def derive_verdicts(family: Sequence[MonitorReport]) -> list[MonitorReport]:
    """Return the reports of a monitor and its versions, each with the verdict columns of drift_latest."""
    versions = {report.name: _assess_coverage(report) for report in family if report.is_version}
    reports = []
    for report in family:
        if report.has_health:
            reports.append(report)
            continue
        coverage = versions.get(report.name) or _assess_coverage(report)
        if report.is_total and report.has_window:
            coverage = combine_versions(coverage, versions)
        incidents = [
            convert_row(row, Incident) for row in report.current_incidents + report.version_incidents
        ]
        columns = asdict(assess_health(incidents, coverage.gap, report.is_retired)) | {
            "no_verdict_reason": coverage.gap,
            "not_checked": coverage.not_checked,
        }
        reports.append(replace(report, summary=report.summary | columns | _decide_model_status(report)))
    return reports


def _assess_coverage(report: MonitorReport) -> Coverage:
    was_checked = not report.is_total and any(window["status"] == "ok" for window in report.history)
    if not report.has_window:
        return Coverage(was_checked, gap=messages.FAILED if report.has_failed else None)
    windows = report.history if report.is_comparison else [report.summary]
    row_count = sum(window["production_rows"] for window in windows)
    if report.lacks_current_window:
        return Coverage(was_checked, row_count, messages.STALE)
    if not report.checks:
        return Coverage(was_checked, row_count, explain_status(report.summary["status"]), UNRECORDED_CHECKS)
    checks = [
        Check(
            CheckName(row["check_name"]),
            row["feature"],
            reason=row["reason_code"] and Reason(row["reason_code"]),
        )
        for row in report.checks
    ]
    coverage = assess_checks(checks, {row["feature"] for row in report.features}, row_count, was_checked)
    # A pause in some windows of a comparison does not excuse the versions that have no verdict in any.
    return replace(coverage, is_expected_pause=False) if report.is_comparison else coverage


def _decide_model_status(report: MonitorReport) -> Row:
    metrics = [convert_row(row, MetricRow) for row in report.performance if row["metric"] in METRICS_BY_NAME]
    if not (metrics and report.has_window):
        return dict.fromkeys(("model_status", "model_status_reason", "model_status_window_end"))
    incidents = [convert_row(row | {"resolved_at": None}, IncidentRow) for row in report.current_incidents]
    verdict = decide_model_status(metrics, incidents)
    return {
        "model_status": verdict.status,
        "model_status_reason": verdict.reason,
        "model_status_window_end": verdict.window_end,
    }
