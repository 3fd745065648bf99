"""The verdicts that the HTML, Markdown and terminal reports share."""

from collections.abc import Sequence

from driftline.reporting.formatting import format_code, format_count, format_list, format_period
from driftline.reporting.monitor_report import MonitorReport, Row

STATUS_DESCRIPTIONS = {
    "error": "its last run failed",
    "no_data": "no production rows arrived",
    "too_few_rows": "there are too few rows to judge",
    "all_missing": "every value is missing",
    "missing_column": "the watched columns are missing",
    "no_history": "production does not cover a whole baseline before the window yet",
}

# The subject of an alert that has no feature, by kind.
ALERT_SUBJECTS = {
    "no_data": "an empty window",
    "adversarial": "the features taken together",
    "concept_drift": "the model's error",
    "performance": "the model's error",
    "not_checked": "checks that could not run",
    "undated_rows": "rows with no time",
    "volume": "the number of rows",
}


def format_verdict(report: MonitorReport) -> str:
    """Return one sentence that follows `alert`, and mentions `drift_detected` only as a qualification."""
    verdict = _format_window_verdict(report)
    if _has_incident_without_alert(report):
        return f"{verdict.removesuffix('.')}; still open: {_describe_incidents(report)}."
    return verdict


def _has_incident_without_alert(report: MonitorReport) -> bool:
    """An incident stays open through a window that cannot show whether it has ended."""
    return bool(report.open_incidents) and not report.open_alerts


def _format_window_verdict(report: MonitorReport) -> str:
    summary, status = report.summary, report.summary["status"]
    if report.is_retired:
        return f"{report.name} is retired, and no longer checked."
    has_findings = report.has_findings
    if report.covers_many_windows and has_findings:
        return (
            f"{report.name} needs a look: {format_window_alert_count(report)}, on {_list_subjects(report)}."
        )
    if summary["alert"] and (status == "ok" or (has_findings and status not in ("no_data", "error"))):
        return f"{report.name} needs a look: {_describe_incidents(report)}."
    if status != "ok":
        outcome = "needs a look" if summary["alert"] else "has no verdict"
        return f"{report.name} {outcome}: {STATUS_DESCRIPTIONS.get(status, format_code(status))}."
    if report.is_total:
        return f"{report.name} has no alert on the row count of all versions together."
    if report.covers_many_windows:
        window_count = len(report.comparable_windows)
        scope = f"any of {window_count} windows" if window_count > 1 else "the only window with a baseline"
        return f"{report.name} has no alert in {scope}."
    checked = format_count(summary["total_features_checked"], "feature")
    if drifted_count := summary["number_of_drifted_features"]:
        verb = "differs" if drifted_count == 1 else "differ"
        return f"{report.name} has no alert, though {drifted_count} of {checked} {verb} from the reference."
    return f"{report.name} has no alert: no drift in {checked}."


def format_overall_verdict(reports: Sequence[MonitorReport]) -> str:
    """Return one sentence about all monitors."""
    if len(reports) == 1:
        return format_verdict(reports[0])
    active = [report for report in reports if not report.is_retired]
    undecided = [report for report in active if report.summary["alert"] is None]
    clauses = []
    if alerting := [report.name for report in active if report.summary["alert"]]:
        verb = "needs" if len(alerting) == 1 else "need"
        monitor_count = format_count(len(active), "monitor")
        clauses.append(f"{len(alerting)} of {monitor_count} {verb} a look: {format_list(alerting)}")
    elif any(report.summary["alert"] is False and not report.is_total for report in active) or (
        active and not undecided
    ):
        clauses.append(
            f"None of the {len(active)} monitors has an alert"
            if len(active) > 1
            else "No monitor has an alert"
        )
    if failed := [report.name for report in active if report.has_failed]:
        clauses.append(f"the last run failed for {format_list(failed)}")
    if unresolved := [report.name for report in active if _has_incident_without_alert(report)]:
        clauses.append(f"{'an' if clauses else 'An'} incident is still open for {format_list(unresolved)}")
    if undecided:
        subject = "there" if clauses else "There"
        clauses.append(f"{subject} is no verdict for {format_list([report.name for report in undecided])}")
    if retired := [report.name for report in reports if report.is_retired]:
        clauses.append(f"{format_list(retired)} {'is' if len(retired) == 1 else 'are'} retired")
    return "; ".join(clauses) + "."


def format_window_alert_count(report: MonitorReport) -> str:
    """Return text such as '2 of 30 windows alert'."""
    windows = report.comparable_windows
    return f"{sum(bool(window['alert']) for window in windows)} of {len(windows)} windows alert"


def describe_scope(report: MonitorReport) -> str:
    """Return which rows the report's window compares with which."""
    summary, names = report.summary, report.inputs
    production = names.get("production", "production")
    if summary["model_version"] is not None:
        production = f"version {summary['model_version']} in {production}"
    if not report.is_comparison or summary["window_start"] != summary["window_end"]:
        production += f", {format_period(summary)},"
    start = "The details compare" if report.covers_many_windows else "Compares"
    if report.is_total:
        return f"Counts the rows of {production.removesuffix(',')}. Each version is checked separately."
    reference = (
        "its own earlier rows (a rolling baseline)" if report.has_rolling_baseline else "the reference"
    )
    return f"{start} {production} with {names.get('reference', reference)}."


def _describe_incidents(report: MonitorReport) -> str:
    return f"{format_count(len(report.open_incidents), 'incident')}, on {_list_subjects(report)}"


def _list_subjects(report: MonitorReport) -> str:
    return format_list(list(dict.fromkeys(map(_get_subject, report.open_incidents))))


def _get_subject(incident: Row) -> str:
    if incident["kind"] == "no_data" and incident["segment_column"]:
        return "an empty segment"
    return incident["feature"] or ALERT_SUBJECTS.get(incident["kind"], format_code(incident["kind"]))
