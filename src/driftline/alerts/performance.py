"""The alert and the notes on a model's performance. No text here quotes a class label or a segment value."""

import math
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from driftline.alerts.assessment import ALERT_KIND, Breach, MetricAssessment
from driftline.alerts.impact import FeatureImpact
from driftline.alerts.rules import Alert

# The features explain a harm if they account for the first share of it, and a part of it from the second.
EXPLAINED_SHARE, PARTLY_EXPLAINED_SHARE = 2 / 3, 1 / 3
MAX_NAMED_FEATURES = 3
# A window alerts if the share of its invalid probabilities exceeds the reference's by this much.
MAX_INVALID_SHARE = 0.01

VERBS = {"realized": "is", "best_case": "is at best", "estimated": "is estimated at"}
HARM = "The model's {metric} {verb} {value}, {change} than the reference's {reference}; {ordinary}."
ORDINARY = {"high": "down to {bound} is ordinary", "low": "up to {bound} is ordinary"}
RUN = "it has been worse than ordinary for {count} windows or more"
LIMIT = "The model's {metric} {verb} {value}, {side} its limit of {bound}."
OTHER_METRICS = "Also worse: {metrics}."
COVERAGE = "Labels cover {coverage:.0%} of the window so far."
UNPREDICTED_CLASSES = "It never predicts {count} of the classes."
INVALID_PROBABILITIES = "{share:.0%} of the model's probabilities are missing or outside 0 to 1."
FIX_PROBABILITIES = "Check the scale of the scores that the serving code logs."
FEATURE_NAMES = " Most of that comes from {names}."

HARMLESS_NOTE = "The features have drifted, and that is expected to be harmless."
INVALID_NOTE = (
    "Rows with a probability that is missing or outside 0 to 1 are left out of log loss and calibration."
)


class Cause(Enum):
    """Why a metric is worse: a sentence of the finding, and the recommendation."""

    FEATURES = (
        "The change in the features explains it.",
        "Check those features upstream; if their change is real, retrain or reweight for the new population.",
    )
    BOTH = (
        "The change in the features explains about {share:.0%} of it, "
        "and their relation to the target has changed too.",
        "Check the labels and the serving code; if both are right and this lasts, retrain on recent rows.",
    )
    RELATION = (
        "The features do not explain it, so their relation to the target has changed.",
        "Check the labels, the serving code and one-off events; if none is the cause, retrain.",
    )
    EXPECTED = (
        "The estimate follows from the change in the features.",
        "Check those features upstream, and label a sample of the window to confirm it.",
    )
    UNKNOWN = (
        "Whether the features explain it cannot be told.",
        "Check the features that drifted, the labels and the serving code.",
    )
    LIMIT = ("", "Review the model against the requirement in metric_limits.")


@dataclass(frozen=True)
class WindowPerformance:
    """A whole window's assessments, with its headline metric first."""

    assessments: list[MetricAssessment]
    has_time: bool
    # None unless the window is provisional.
    provisional_coverage: float | None
    is_extrapolated: bool
    unpredicted_class_count: int
    # Beyond the reference's share.
    invalid_share: float

    @cached_property
    def leading(self) -> MetricAssessment | None:
        """The alerting metric with the strongest evidence. Among equals, it is the first."""

        def get_strength(each: MetricAssessment) -> tuple[bool, bool, bool]:
            breach = each.limit or each.harm
            assert breach
            return breach.evidence != "estimated", each.limit is not None, breach.is_lasting

        return max((each for each in self.assessments if each.alert), key=get_strength, default=None)

    @cached_property
    def cause(self) -> Cause | None:
        """Why the leading metric is worse."""
        if not (leading := self.leading):
            return None
        if not leading.harm:
            return Cause.LIMIT
        if leading.harm.evidence == "estimated":
            return Cause.EXPECTED
        if self._explained_share >= EXPLAINED_SHARE and leading.harm.evidence == "realized":
            return Cause.FEATURES
        if self.is_extrapolated or not self._explained_share < EXPLAINED_SHARE:
            return Cause.UNKNOWN
        if self._explained_share < PARTLY_EXPLAINED_SHARE:
            return Cause.RELATION
        return Cause.FEATURES if leading.is_outside_estimate is False else Cause.BOTH

    @property
    def is_explained(self) -> bool:
        """Whether the estimate accounts for whatever harm there is."""
        return self.cause not in (Cause.BOTH, Cause.RELATION, Cause.UNKNOWN)

    def create_alert(self, impacts: list[FeatureImpact]) -> Alert | None:
        """Return the window's one alert, if it has any."""
        if self.invalid_share > MAX_INVALID_SHARE:
            finding = INVALID_PROBABILITIES.format(share=self.invalid_share)
            return Alert(ALERT_KIND, "critical", finding, recommendation=FIX_PROBABILITIES)
        if not (leading := self.leading) or not (cause := self.cause):
            return None
        explanation, recommendation = cause.value
        explanation = explanation.format(share=self._explained_share)
        names = [each.feature for each in impacts if each.is_harmless is False][:MAX_NAMED_FEATURES]
        if names and cause in (Cause.FEATURES, Cause.EXPECTED):
            explanation += FEATURE_NAMES.format(names=", ".join(names))
        others = [each.metric.label for each in self.assessments if each.alert and each is not leading]
        sentences = [
            leading.limit and _describe_limit(leading, leading.limit),
            leading.harm and _describe_harm(leading, leading.harm),
            others and OTHER_METRICS.format(metrics=", ".join(others)),
            self.unpredicted_class_count and UNPREDICTED_CLASSES.format(count=self.unpredicted_class_count),
            self.provisional_coverage is not None and COVERAGE.format(coverage=self.provisional_coverage),
            explanation,
        ]
        finding = " ".join(sentence for sentence in sentences if sentence and isinstance(sentence, str))
        return Alert(
            ALERT_KIND, "critical" if self._is_critical(leading) else "warning", finding, None, recommendation
        )

    @property
    def _explained_share(self) -> float:
        """The share of the leading metric's harm that the estimate expects, or NaN."""
        if not (leading := self.leading) or not leading.harm:
            return math.nan
        expected, known = (
            leading.metric.compute_harm(value, leading.reference_value)
            for value in (leading.estimated_value, leading.harm.value)
        )
        return expected / known

    def _is_critical(self, leading: MetricAssessment) -> bool:
        if leading.limit:
            return leading.limit.evidence != "estimated"
        # A monitor without times has no second window to wait for.
        return bool(leading.harm and leading.harm.is_lasting) or not (self.has_time or self.is_explained)


def format_value(value: float, rival: float = math.nan) -> str:
    """Return `value` with three significant digits, or as many more as tell it from `rival`."""
    digits = next((count for count in range(3, 9) if f"{value:.{count}g}" != f"{rival:.{count}g}"), 3)
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:.{digits}g}"


def _describe_harm(assessment: MetricAssessment, breach: Breach) -> str:
    metric, reference = assessment.metric, assessment.reference_value
    change = (
        f"{format_value(abs(breach.value - reference))} {'lower' if breach.value < reference else 'higher'}"
    )
    if metric.best == "low" and reference > 0:
        change = f"{breach.value / reference - 1:,.0%} higher"
    ordinary = ORDINARY.get(metric.best, ORDINARY["low"]).format(
        bound=format_value(breach.bound, breach.value)
    )
    return HARM.format(
        metric=metric.label,
        verb=VERBS[breach.evidence],
        value=format_value(breach.value, reference),
        change=change,
        reference=format_value(reference, breach.value),
        ordinary=RUN.format(count=breach.run_length) if breach.run_length > 1 else ordinary,
    )


def _describe_limit(assessment: MetricAssessment, breach: Breach) -> str:
    return LIMIT.format(
        metric=assessment.metric.label,
        verb=VERBS[breach.evidence],
        value=format_value(breach.value, breach.bound),
        side="above" if breach.value > breach.bound else "below",
        bound=format_value(breach.bound, breach.value),
    )
