"""Answers "Does it hurt the model?" from the stored metrics and their verdicts."""

from dataclasses import dataclass, replace
from datetime import datetime

from driftline.reporting.formatting import format_list, format_quantity, format_segment
from driftline.reporting.metric_text import METRICS_BY_NAME, get_name, is_harmed, list_segments, sort_metrics
from driftline.reporting.monitor_report import MonitorReport, Row

MEASURED, ESTIMATED = "measured on labels", "estimated; labels are missing"


@dataclass(frozen=True)
class ModelEffect:
    """`answer` is a few words, and `basis` says what it rests on."""

    answer: str
    basis: str
    explanation: str
    is_worse: bool = False

    def __str__(self) -> str:
        return f"{self.answer}. {self.explanation}"


def assess_model(report: MonitorReport, window_end: datetime | None = None) -> ModelEffect:
    """Return the effect in one window, by default the report's. Only complete labels give Yes or No."""
    rows = sort_metrics(report.list_metrics(window_end) if window_end else report.window_performance)
    metrics = [row for row in rows if row["metric"] in METRICS_BY_NAME]
    if not metrics:
        return _explain_missing_metrics(report, rows)
    segments = format_worse_segments(report, window_end or report.summary["window_end"])
    location = f" It is worse where {segments}." if segments else ""
    if worse := next(filter(is_harmed, metrics), None):
        effect = _describe_harm(worse)
        return replace(effect, explanation=effect.explanation + location, is_worse=True)
    headline = metrics[0]
    if headline["is_worse"] is None:
        effect = _describe_without_verdict(headline)
    else:
        effect = ModelEffect(
            "No", MEASURED, f"{_compare_values(headline, 'realized_value')}, which is no worse than ordinary."
        )
    return (
        ModelEffect("In some segments", "not overall", effect.explanation + location) if location else effect
    )


def format_worse_segments(report: MonitorReport, window_end: datetime | None) -> str:
    """Return the segments in which the model is worse, unless all are. Only the report's window has them."""
    segments = list_segments(report) if window_end == report.summary["window_end"] else []
    names = [format_segment(row) for row in segments if is_harmed(row)]
    return format_list(names) if len(names) < len(segments) else ""


def describe_incident_effect(report: MonitorReport, incident: Row) -> str:
    """Return the effect in the incident's last window. A worse model need not be this feature's doing."""
    effect = assess_model(report, incident["last_window_end"])
    if incident["kind"] == "performance":
        # Its message has the figures.
        return f"{effect.answer} ({effect.basis})."
    key = (incident["feature"], incident["last_window_end"])
    impact = next((row for row in report.feature_impact if (row["feature"], row["window_end"]) == key), None)
    if impact and impact["is_harmless"] is False:
        change = impact["expected_change"]
        return (
            f"{effect} The change in this feature alone is expected to {'raise' if change > 0 else 'lower'} "
            f"the {get_name(impact['metric'])} by {format_quantity(abs(change))}."
        )
    is_input = any(row["feature"] == incident["feature"] for row in report.features)
    if not (effect.is_worse and is_input):
        return str(effect)
    if impact and impact["is_harmless"]:
        return "Probably not. The model is worse, but the change in this feature is expected to be harmless."
    return f"Unclear: the model is worse, but this may not be the cause. {effect.explanation}"


def _explain_missing_metrics(report: MonitorReport, rows: list[Row]) -> ModelEffect:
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
    drift = next((row["alert"] for row in rows if row["metric"] == "prediction_drift"), None)
    predictions = {
        True: " The predictions have shifted.",
        False: " The predictions raise no alert.",
        None: "",
    }[drift]
    advice = "Labels are missing: set target_column, which the reference must have."
    return ModelEffect("Unknown", "labels are missing", advice + predictions)


def _describe_harm(row: Row) -> ModelEffect:
    if row["realized_value"] is not None and not row["is_provisional"]:
        is_harmless = _compute_harm(row, "realized_value") <= 0
        limit = ", but past its limit in metric_limits" if is_harmless else ""
        return ModelEffect("Yes", MEASURED, f"{_compare_values(row, 'realized_value')}{limit}.")
    # The labels so far may show a harm that the estimate does not.
    columns = [column for column in ("estimated_value", "realized_value") if row[column] is not None]
    column = max(columns, key=lambda column: _compute_harm(row, column), default="realized_value")
    basis = ESTIMATED if column == "estimated_value" else "labels are incomplete"
    return ModelEffect("Probably", basis, f"{_describe_labels(row)} {_compare_values(row, column)}.")


def _describe_without_verdict(row: Row) -> ModelEffect:
    # Release 0.1.0 stored neither is_worse nor is_provisional.
    is_measured = row["is_provisional"] is None and row["realized_value"] is not None
    column = "realized_value" if is_measured else "estimated_value"
    note = f" {row['note']}" if row["note"] and not is_measured else ""
    if row[column] is None or row["reference_value"] is None:
        return ModelEffect("Unknown", "labels are missing", _describe_labels(row) + note)
    metric = METRICS_BY_NAME[row["metric"]]
    # A headline metric's floor is absolute, or else a share of its own value in the reference.
    floor = metric.floor * (row["reference_value"] if metric.floor_metric else 1)
    answer = "Possibly" if _compute_harm(row, column) > floor else "Probably not"
    if is_measured:
        return ModelEffect(answer, MEASURED, f"{_compare_values(row, column)}.")
    return ModelEffect(answer, ESTIMATED, f"{_describe_labels(row)} {_compare_values(row, column)}.{note}")


def _describe_labels(row: Row) -> str:
    if not row["labelled_rows"]:
        return "Labels are missing for this window."
    if row["is_provisional"]:
        return f"Labels are incomplete: they cover {row['label_coverage']:.0%} of this window so far."
    return f"The labels of this window ({row['labelled_rows']:,}) are not enough for a verdict."


def _compare_values(row: Row, column: str) -> str:
    value, reference = format_quantity(row[column]), format_quantity(row["reference_value"])
    verb = "is estimated at" if column == "estimated_value" else "is"
    if column == "realized_value" and row["is_provisional"]:
        value += " on the labelled rows"
    return f"The {get_name(row['metric'])} {verb} {value}, against {reference} in the reference"


def _compute_harm(row: Row, column: str) -> float:
    if row["reference_value"] is None:
        return 0
    return float(METRICS_BY_NAME[row["metric"]].compute_harm(row[column], row["reference_value"]))
