"""Renders the alerts and the notes on a model's performance, and the reasons for its status."""

from driftline.findings.performance import Cause, Degradation, Evidence, InvalidProbabilities
from driftline.messages.numbers import format_numbers, format_share
from driftline.statistics.metrics import METRICS_BY_NAME

VERBS = {"realized": "is", "best_case": "is at best", "estimated": "is estimated at"}
EXPLANATIONS = {
    Cause.FEATURES: "the change in the features explains it",
    Cause.BOTH: "the change in the features explains about {share:.0%} of it, "
    "and their relation to the target has changed too",
    Cause.RELATION: "the features do not explain it, so their relation to the target has changed",
    Cause.EXPECTED: "the estimate follows from the change in the features",
}
RECOMMENDATIONS = {
    Cause.FEATURES: "Check the units of those features and the pipeline that produces them; if both are "
    "right, retrain or reweight for the new population.",
    Cause.BOTH: "Check the labels and the serving code; if both are right and this lasts, retrain on recent "
    "rows.",
    Cause.RELATION: "Check the labels, the serving code and one-off events; if none is the cause, retrain.",
    Cause.EXPECTED: "Check those features upstream, and label a sample of the window to confirm it.",
    Cause.UNKNOWN: "Check the features that drifted, the labels and the serving code.",
    Cause.LIMIT: "Review the model against the requirement in metric_limits.",
}

HARMLESS_NOTE = "The features have drifted, and that is expected to be harmless."
INVALID_NOTE = (
    "Rows with a probability that is missing or outside 0 to 1 are left out of log loss and calibration."
)
NO_CLASSIFIER_NOTE = "No estimate: adversarial is false."
TOO_FEW_ROWS_NOTE = "No estimate: the window or the labelled reference has too few rows."
TOO_MANY_CLASSES_NOTE = "No estimate: the target has more than {count} classes."
EXTRAPOLATED_NOTE = "The estimate is an extrapolation: {share:.0%} of the window is unlike the reference."
NO_INTERVAL_NOTE = "No interval: the reference has too few windows to show how the error varies over time."

NO_METRICS_REASON = (
    "The model's error has not been measured: the window or its baseline has no labelled rows."
)
NO_ESTIMATE_REASON = "The newest window has too few labels for a verdict, and no estimate."
NO_THRESHOLD_REASON = (
    "The newest window has labels, but its baseline gives no threshold to compare them with."
)
EXTRAPOLATED_REASON = (
    "The newest window has too few labels for a verdict, and its estimate is an extrapolation."
)
OVERDUE_LABELS_REASON = "A window since the last verdict is past its label delay with too few labels."
DATA_FAULT_REASON = "No window has had enough labels for a verdict since a fault in {subject} began."


def render_degradation(facts: Degradation) -> tuple[str, str]:
    """Return the finding and the recommendation."""
    sentences = [_render_limit(facts), _render_harm(facts)]
    if facts.other_metrics:
        labels = (METRICS_BY_NAME[name].label for name in facts.other_metrics)
        sentences.append(f"Also worse: {', '.join(labels)}.")
    if facts.unpredicted_class_count:
        sentences.append(f"It never predicts {facts.unpredicted_class_count} of the classes.")
    return " ".join(filter(None, sentences + _render_cause(facts))), RECOMMENDATIONS[facts.diagnosis.cause]


def render_invalid_probabilities(facts: InvalidProbabilities) -> tuple[str, str]:
    """Return the finding and the recommendation."""
    return (
        f"{format_share(facts.share)} of the model's probabilities are missing or outside 0 to 1.",
        "Check the scale of the scores that the serving code logs.",
    )


def render_comparison(metric: str, evidence: Evidence, value: float, reference_value: float | None) -> str:
    """Return a sentence with a metric's value and that of the reference."""
    subject = f"The model's {METRICS_BY_NAME[metric].label} {VERBS[evidence]}"
    if reference_value is None:
        return f"{subject} {format_numbers(value)[0]}."
    own, reference = format_numbers(value, reference_value)
    return f"{subject} {own}, against {reference} in the reference."


def _render_limit(facts: Degradation) -> str | None:
    if facts.limit is None or facts.value is None:
        return None
    value, limit = format_numbers(facts.value, facts.limit)
    side = "above" if facts.value > facts.limit else "below"
    label = METRICS_BY_NAME[facts.metric].label
    return f"The model's {label} {VERBS[facts.evidence]} {value}, {side} its limit of {limit}."


def _render_harm(facts: Degradation) -> str | None:
    metric = METRICS_BY_NAME[facts.metric]
    if facts.value is None:
        return f"The model's {metric.label} is too large to represent."
    if facts.threshold is None or facts.reference_value is None:
        return None
    value, reference, threshold = format_numbers(facts.value, facts.reference_value, facts.threshold)
    difference = facts.value - facts.reference_value
    size = format_numbers(abs(difference))[0]
    if metric.best == "low" and facts.reference_value > 0:
        size = f"{abs(difference) / facts.reference_value:,.0%}"
    subject = (
        "That is"
        if facts.limit is not None
        else f"The model's {metric.label} {VERBS[facts.evidence]} {value},"
    )
    comparison = (
        f"{subject} {size} {'lower' if difference < 0 else 'higher'} than the reference's {reference}"
    )
    if facts.is_held:
        return f"{comparison}. It is within its threshold of {threshold}, but has not yet shown a recovery."
    if facts.run_length > 1:
        return f"{comparison} (threshold for consecutive windows: {threshold})."
    return f"{comparison} (threshold: {threshold})."


def _render_cause(facts: Degradation) -> list[str | None]:
    diagnosis, coverage = facts.diagnosis, None
    if facts.label_coverage is not None:
        coverage = f"labels cover {facts.label_coverage:.0%} of this window."
    if diagnosis.cause == Cause.UNKNOWN:
        return [f"Cause unknown: {coverage or 'there is no reliable estimate to compare with.'}"]
    sentences = [coverage and coverage.capitalize()]
    if explanation := EXPLANATIONS.get(diagnosis.cause, "").format(share=diagnosis.explained_share):
        prefix = "An earlier window's labels show that " if diagnosis.is_from_earlier_window else ""
        sentences.append(f"{prefix}{explanation}.".capitalize())
    if diagnosis.features:
        sentences.append(f"Most of that comes from {', '.join(diagnosis.features)}.")
    return sentences
