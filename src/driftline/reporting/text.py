"""Words each monitor's `health` for the HTML, Markdown and terminal reports."""

from collections.abc import Sequence

from driftline.findings.health import Health
from driftline.incidents.records import MONITOR_ERROR
from driftline.messages.health import STALE
from driftline.reporting.formatting import format_code, format_count, format_list, format_period
from driftline.reporting.monitor_report import MonitorReport, Row, list_affected_monitors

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
    "no_data": "a period with no rows",
    MONITOR_ERROR: "a failed run",
    "adversarial": "the features taken together",
    "relationship": "the relationship between two features",
    "concept_drift": "the model's error",
    "performance": "the model's error",
    "not_checked": "checks that could not run",
    "undated_rows": "rows with no time",
    "volume": "the number of rows",
}


def format_verdict(report: MonitorReport) -> str:
    """Return the headline. Unless it is an alert, what the verdict leaves out follows it."""
    caveats = [] if report.health == Health.ALERT else list_caveats(report)
    return " ".join([format_headline(report), *caveats])


def format_headline(report: MonitorReport) -> str:
    """Return `health` as one sentence, which mentions `drift_detected` only as a qualification."""
    match report.health:
        case Health.RETIRED:
            return f"{report.name} is retired, and no longer checked."
        case Health.ALERT:
            return f"{report.name} needs a look: {_describe_alert(report)}."
        case Health.UNCHECKED:
            return f"{report.name} is unchecked."
        case Health.ACCEPTED:
            incidents = _list_incidents(report, "accepted")
            count = format_count(len(incidents), "accepted incident")
            return f"{report.name} has {count}, on {_list_subjects(report, incidents)}, and no other alert."
        case Health.OK:
            return f"{report.name} has no alert{_describe_pass(report)}."


def list_caveats(report: MonitorReport) -> list[str]:
    """Return why the window has no verdict, or else which checks its verdict leaves out."""
    summary = report.summary
    if not report.has_window:
        return []
    if report.health == Health.UNCHECKED:
        return [summary["health_reason"]]
    if not summary["has_verdict"]:
        return [summary["no_verdict_reason"] or STALE]
    if report.health == Health.ALERT or not summary["not_checked"]:
        return []
    scope = " in one or more windows" if report.covers_many_windows else ""
    return [f"Not checked{scope}: {summary['not_checked']}."]


def find_overall_report(reports: Sequence[MonitorReport]) -> MonitorReport | None:
    """Return the report whose health covers all `reports`: the only one, or the total of the others."""
    if len(reports) == 1:
        return reports[0]
    names = {report.configured_name for report in reports}
    return next((report for report in reports if names == {report.name}), None)


def format_overall_verdict(reports: Sequence[MonitorReport]) -> str:
    """Return the verdict of the only configured monitor, or else one sentence about all."""
    if overall := find_overall_report(reports):
        return format_verdict(overall)
    names = {health: [report.name for report in reports if report.health == health] for health in Health}
    active_count = len(reports) - len(names[Health.RETIRED])
    clauses = []
    if alerting := names[Health.ALERT]:
        verb = "needs" if len(alerting) == 1 else "need"
        monitor_count = format_count(active_count, "monitor")
        clauses.append(f"{len(alerting)} of {monitor_count} {verb} a look: {format_list(alerting)}")
    elif active_count and len(names[Health.OK]) == active_count:
        clauses.append(
            f"None of the {active_count} monitors has an alert"
            if active_count > 1
            else "No monitor has an alert"
        )
    if failed := [report.name for report in reports if report.has_failed]:
        clauses.append(f"the last run failed for {format_list(failed)}")
    clauses += _describe_monitors(names[Health.UNCHECKED], "is unchecked", "are unchecked")
    clauses += _describe_monitors(
        names[Health.ACCEPTED], "has only accepted incidents", "have only accepted incidents"
    )
    if not alerting:
        if len(names[Health.OK]) < active_count:
            clauses += _describe_monitors(names[Health.OK], "has no alert", "have no alert")
        passing = (report for report in reports if report.health in (Health.OK, Health.ACCEPTED))
        if incomplete := [report.name for report in passing if report.summary["not_checked"]]:
            clauses.append(f"not everything was checked for {format_list(incomplete)}")
    clauses += _describe_monitors(names[Health.RETIRED], "is retired", "are retired")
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


def _describe_monitors(names: list[str], singular: str, plural: str) -> list[str]:
    return [f"{format_list(names)} {singular if len(names) == 1 else plural}"] if names else []


def _describe_alert(report: MonitorReport) -> str:
    """Return the open incidents. A failure or a window without enough rows is described by its status."""
    incidents, status = _list_incidents(report, "open"), report.summary["status"]
    if report.covers_many_windows and not report.version_incidents:
        return f"{format_window_alert_count(report)}, on {_list_subjects(report, incidents)}"
    clauses = []
    if status in STATUS_DESCRIPTIONS and any(map(_follows_from_status, incidents)):
        clauses.append(STATUS_DESCRIPTIONS[status])
        incidents = [row for row in incidents if not _follows_from_status(row)]
    if incidents:
        clauses.append(f"{format_count(len(incidents), 'incident')}, on {_list_subjects(report, incidents)}")
    return "; also open: ".join(clauses) or report.summary["health_reason"].removesuffix(".")


def _follows_from_status(incident: Row) -> bool:
    is_of_window = incident["feature"] is None and incident["segment_column"] is None
    return is_of_window and incident["kind"] in (MONITOR_ERROR, "no_data", "not_checked")


def _describe_pass(report: MonitorReport) -> str:
    """Return what follows "has no alert"."""
    summary = report.summary
    if report.is_total:
        return " on its row count or in any version"
    if report.covers_many_windows:
        window_count = sum(window["status"] == "ok" for window in report.history)
        return (
            f" in any of {window_count} windows" if window_count > 1 else " in the only window with a verdict"
        )
    checked = format_count(summary["total_features_checked"], "feature")
    if drifted_count := summary["number_of_drifted_features"]:
        verb = "differs" if drifted_count == 1 else "differ"
        return f", though {drifted_count} of {checked} {verb} from the reference"
    return f": no drift in {checked}" if summary["total_features_checked"] else ""


def _list_incidents(report: MonitorReport, status: str) -> list[Row]:
    return [row for row in report.incidents + report.version_incidents if row["status"] == status]


def _list_subjects(report: MonitorReport, incidents: list[Row]) -> str:
    """The total of a `version_column` names the versions too."""
    subjects = format_list(list(dict.fromkeys(map(_get_subject, incidents))))
    names = dict.fromkeys(name for row in incidents for name in list_affected_monitors(row))
    if report.is_version or list(names) == [report.name]:
        return subjects
    return f"{subjects}, in {format_list(list(names))}"


def _get_subject(incident: Row) -> str:
    if incident["kind"] == "no_data" and incident["segment_column"]:
        return "an empty segment"
    return incident["feature"] or ALERT_SUBJECTS.get(incident["kind"], format_code(incident["kind"]))
