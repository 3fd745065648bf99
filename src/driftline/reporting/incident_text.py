"""An incident in plain words: what, where, since when, the effect on the model, and what to do."""

import json

from driftline.messages.stored_text import split_message
from driftline.reporting.formatting import (
    format_code,
    format_count,
    format_list,
    format_period,
    format_segment,
    format_time,
)
from driftline.reporting.model_effect import describe_incident_effect, format_worse_segments
from driftline.reporting.monitor_report import MonitorReport, Row, list_affected_monitors

RECOMMENDATION_LABEL = "What to do"
DEFAULT_RECOMMENDATION = "Check what has changed upstream."
NEW_LEVEL_OUTCOME = "It did not recover: the change lasted, and has become the baseline."
# How an incident ended, by resolution.
RESOLUTION_LABELS = {"passed": "recovered", "new_level": "new level", "retired": "no longer checked"}

# The title of an incident, by kind. That of a feature follows its name.
FEATURE_TITLES = {
    "drift": "has shifted",
    "missing_values": "has a changed share of missing values",
    "unreadable_values": "has unreadable values",
    "invalid_values": "has invalid values",
    "repeated_value": "repeats one value",
    "out_of_range": "is outside its usual range",
    "new_values": "has values that were never seen before",
    "new_categories": "has new categories",
    "vanished_categories": "has lost categories",
    "category_share": "has a category whose share has changed",
    "missing_column": "is missing from production",
    "adversarial": "helps to tell production from the reference",
    "relationship": "has changed its relationship with another feature",
    "type_change": "has changed type",
    "not_checked": "could not be checked",
}
MONITOR_TITLES = {
    "no_data": "No rows arrived",
    "adversarial": "The features have changed in combination",
    "concept_drift": "The model's error is not what its inputs explain",
    "performance": "The model performs worse than it should",
    "not_checked": "A check could not run",
    "undated_rows": "Some rows have no time",
    "volume": "The number of rows is unusual",
    "monitor_error": "The monitor failed",
}
# These say that data is absent or unchecked, so no segment or metric describes them.
UNMEASURED_KINDS = ("monitor_error", "no_data", "not_checked", "undated_rows", "volume")


def get_label(incident: Row) -> str:
    """Return `accepted`, or else the incident's severity."""
    return "accepted" if incident["accepted_reason"] else str(incident["severity"])


def format_title(report: MonitorReport, incident: Row) -> str:
    """Return a few words that name the problem."""
    kind = incident["kind"]
    if incident["feature"] is None or kind in ("concept_drift", "performance"):
        return MONITOR_TITLES.get(kind, format_code(kind).capitalize())
    roles = {row["column_name"]: f"The {row['role']} " for row in report.outcome_columns}
    subject = roles.get(incident["feature"], "") + incident["feature"]
    return f"{subject} {FEATURE_TITLES.get(kind, f'has an alert ({format_code(kind)})')}"


def list_facts(report: MonitorReport, incident: Row) -> list[tuple[str, str]]:
    """Return the label and the text of each fact that is known about a current incident."""
    facts = {
        "What": incident["message"],
        "Where": _describe_location(report, incident),
        "Versions": _list_versions(report, incident),
        "When" if incident["resolved_at"] else "Since": describe_duration(report, incident),
        "Outcome": NEW_LEVEL_OUTCOME if incident["resolution"] == "new_level" else None,
        "Hurts the model?": None
        if incident["kind"] in UNMEASURED_KINDS or report.is_total
        else describe_incident_effect(report, incident),
        "Accepted": incident["accepted_reason"],
        RECOMMENDATION_LABEL: None if incident["accepted_reason"] else get_advice(report, incident),
    }
    return [(label, text) for label, text in facts.items() if text]


def get_advice(report: MonitorReport, incident: Row) -> str:
    """Return the incident's recommendation. A drift alert of release 0.1.0 has none, but its driver may."""
    drivers = (row["recommendation"] for row in report.features if row["feature"] == incident["feature"])
    return str(incident["recommendation"] or next(drivers, None) or DEFAULT_RECOMMENDATION)


def describe_duration(report: MonitorReport, incident: Row) -> str | None:
    """Return the period that the alerting data is from."""
    start, last_end = incident["started_at"], incident["last_window_end"]
    if start is None or (report.is_comparison and start == last_end):
        return None
    text = format_time(start)
    if last_end is None:
        return text
    if incident["resolved_at"]:
        text = format_period({"window_start": start, "window_end": last_end})
    elif incident["worsened_at"] and incident["severity"] == "critical":
        text += f", critical since {format_time(incident['worsened_at'])}"
    # A monitor without time_column has one window per run.
    noun = "run" if incident["last_window_start"] == last_end else "window"
    return f"{text} ({format_count(incident['window_count'], noun)})"


def list_information(report: MonitorReport) -> list[Row]:
    """Return the messages that belong to no incident, such as that of a new column."""
    return [alert for alert in report.alerts if alert["severity"] == "info" and not alert["accepted_reason"]]


def list_other_findings(report: MonitorReport, incident: Row) -> list[str]:
    """Return the findings of the window's other alerts on the incident's features."""
    names = {incident["feature"], *json.loads(incident.get("affected_features") or "[]")}
    names |= {row["feature"] for row in report.features if row["measure_of"] in names}
    findings = [
        get_finding(alert)
        for alert in report.open_alerts
        if incident["feature"] is not None
        and alert["feature"] in names
        and alert["window_end"] == incident["last_window_end"]
    ]
    return [finding for finding in findings if finding not in incident["message"]]


def get_finding(alert: Row) -> str:
    """Return an alert's message without its recommendation."""
    return split_message(alert["message"], alert["recommendation"])[0]


def _list_versions(report: MonitorReport, incident: Row) -> str | None:
    names = list_affected_monitors(incident)
    return None if names == [report.name] else format_list(names)


def _describe_location(report: MonitorReport, incident: Row) -> str | None:
    if incident["segment_column"]:
        return f"Mainly where {format_segment(incident)}"
    if incident["kind"] in UNMEASURED_KINDS:
        return None
    if incident["kind"] == "performance" and (
        names := format_worse_segments(report, incident["last_window_end"])
    ):
        return f"Worse where {names}"
    if report.segment_columns and incident["feature"]:
        return "Production as a whole: no one segment is responsible"
    return "Production as a whole"
