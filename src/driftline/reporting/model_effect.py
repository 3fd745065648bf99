"""Words `model_status` as the answer to "Does it hurt the model?"."""

from dataclasses import dataclass
from datetime import datetime

from driftline.findings.health import ModelStatus
from driftline.reporting.formatting import format_last_day, format_list, format_quantity, format_segment
from driftline.reporting.metric_text import METRICS_BY_NAME, get_name, is_harmed, list_segments
from driftline.reporting.monitor_report import MonitorReport, Row

MEASURED, ESTIMATED = "measured on labels", "estimated; labels are missing"
# The answer and its basis.
ANSWERS = {
    ModelStatus.WORSE: ("Yes", MEASURED),
    ModelStatus.NOT_WORSE: ("No", MEASURED),
    ModelStatus.PROBABLY_WORSE: ("Probably", ESTIMATED),
    ModelStatus.PROBABLY_NOT_WORSE: ("Probably not", ESTIMATED),
    ModelStatus.UNKNOWN: ("Unknown", "no verdict from labels or an estimate"),
}


@dataclass(frozen=True)
class ModelEffect:
    """`answer` is a few words, and `basis` says what it rests on."""

    answer: str
    basis: str
    explanation: str

    def __str__(self) -> str:
        return f"{self.answer}. {self.explanation}"


def describe_model(report: MonitorReport) -> ModelEffect:
    """Return the report's one answer. It is dated if its evidence is not from the report's window."""
    summary = report.summary
    if summary["model_status"] is None:
        return _explain_missing_metrics(report)
    status, window_end = ModelStatus(summary["model_status"]), summary["model_status_window_end"]
    answer, basis = ANSWERS[status]
    if status != ModelStatus.UNKNOWN and window_end not in (None, summary["window_end"]):
        answer += f", as of {format_last_day(window_end)}"
    return ModelEffect(answer, basis, summary["model_status_reason"])


def format_worse_segments(report: MonitorReport, window_end: datetime | None) -> str:
    """Return the segments in which the model is worse, unless all are. Only the report's window has them."""
    segments = list_segments(report) if window_end == report.summary["window_end"] else []
    names = [format_segment(row) for row in segments if is_harmed(row)]
    return format_list(names) if len(names) < len(segments) else ""


def describe_incident_effect(report: MonitorReport, incident: Row) -> str:
    """Return the report's answer, and what is known about the part of the incident's feature in it."""
    effect = describe_model(report)
    # The model's own incident has the figures.
    is_explained = any(effect.explanation == row["message"] for row in report.current_incidents)
    answer = f"{effect.answer} ({effect.basis})." if is_explained else str(effect)
    return " ".join(filter(None, [answer, _describe_feature_impact(report, incident)]))


def _describe_feature_impact(report: MonitorReport, incident: Row) -> str | None:
    key = (incident["feature"], incident["last_window_end"])
    impact = next((row for row in report.feature_impact if (row["feature"], row["window_end"]) == key), None)
    if impact and impact["is_harmless"] is False:
        change = impact["expected_change"]
        return (
            f"The change in this feature alone is expected to {'raise' if change > 0 else 'lower'} "
            f"the {get_name(impact['metric'])} by {format_quantity(abs(change))}."
        )
    summary = report.summary
    is_input = any(row["feature"] == incident["feature"] for row in report.features)
    if not is_input or summary["model_status"] not in (ModelStatus.WORSE, ModelStatus.PROBABLY_WORSE):
        return None
    if incident["resolved_at"] and incident["last_window_end"] < summary["model_status_window_end"]:
        return "That evidence is from after this incident ended."
    if impact and impact["is_harmless"]:
        return "The change in this feature is not expected to be the cause."
    return "This feature may not be the cause."


def _explain_missing_metrics(report: MonitorReport) -> ModelEffect:
    names = {row["metric"] for row in report.performance}
    if not names:
        return ModelEffect(
            "Unknown", "needs prediction_column and target_column", "There are no predictions or labels."
        )
    if not names.isdisjoint(METRICS_BY_NAME):
        return ModelEffect("Unknown", "not measured", "The model's error was not measured in this window.")
    if "prediction_drift" not in names:
        return ModelEffect(
            "Unknown", "no predictions", "There are no predictions. Set prediction_column to measure it."
        )
    rows = report.window_performance
    drift = next((row["alert"] for row in rows if row["metric"] == "prediction_drift"), None)
    predictions = {
        True: " The predictions have shifted.",
        False: " The predictions raise no alert.",
        None: "",
    }[drift]
    advice = "Labels are missing: set target_column, which the reference must have."
    return ModelEffect("Unknown", "labels are missing", advice + predictions)
