"""Turns the assessments of a window, or of one of its segments, into an alert."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from driftline.findings.alerts import Alert, Severity
from driftline.findings.checks import Reason
from driftline.findings.performance import ALERT_KIND, Cause, Degradation, Diagnosis, InvalidProbabilities
from driftline.performance.metric_assessment import MetricAssessment
from driftline.performance.verdict_history import SegmentLabel

# The features explain a harm if they account for the first share of it, and a part of it from the second.
EXPLAINED_SHARE, PARTLY_EXPLAINED_SHARE = 2 / 3, 1 / 3
MAX_NAMED_FEATURES = 3
# A window alerts if the share of its invalid probabilities exceeds the reference's by this much.
MAX_INVALID_SHARE = 0.01
# Engines add numbers in different orders, and must store the same details.
SIGNIFICANT_DIGITS = 7


@dataclass(frozen=True)
class SegmentPerformance:
    """The assessments of a whole window or of one segment, with the headline metric first."""

    assessments: list[MetricAssessment]
    label: SegmentLabel
    row_count: int
    labelled_count: int
    has_time: bool
    is_provisional: bool
    is_extrapolated: bool
    unpredicted_class_count: int
    invalid_share: float
    # None where invalid probabilities cannot alert.
    expected_invalid_share: float | None

    @property
    def is_whole_window(self) -> bool:
        """Whether it covers all of the window's rows."""
        return self.label[0] is None

    @property
    def label_coverage(self) -> float | None:
        """The share of the rows that are labelled."""
        return self.labelled_count / self.row_count if self.row_count else None

    @cached_property
    def leading(self) -> MetricAssessment | None:
        """The alerting metric with the strongest evidence. Among equals, it is the first."""

        def get_strength(each: MetricAssessment) -> tuple[bool, ...]:
            assert each.breach
            is_measured, is_critical = each.evidence != "estimated", each.severity == "critical"
            return is_measured, each.limit is not None, is_critical, not each.breach.is_held

        return max(self._list_alerting(), key=get_strength, default=None)

    @cached_property
    def cause(self) -> Cause | None:
        """Why the leading metric is worse."""
        if not (leading := self.leading):
            return None
        if not leading.harm or leading.harm.evidence != leading.evidence:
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

    @property
    def unchecked_reason(self) -> Reason | None:
        """Why no metric could have alerted on labels, or why only a gross harm could."""
        if any(each.can_alert and each.evidence == "realized" for each in self.assessments):
            return None
        if (headline := self.assessments[0]).is_small_sample:
            return Reason.SMALL_SAMPLE if headline.is_threshold_reachable else Reason.TOO_FEW_LABELS
        if not headline.has_labels:
            return Reason.LABELS_PENDING if self.is_provisional else Reason.TOO_FEW_LABELS
        return Reason.NO_BASELINE if math.isnan(headline.threshold) else Reason.BASELINE_TOO_VARIABLE

    def get_severity(self, assessment: MetricAssessment) -> Severity | None:
        """Return the severity of a metric's alert, if it raises one."""
        if not self._is_alerting(assessment):
            return None
        # A monitor without times has no second window to wait for.
        is_final = self.is_whole_window and not (self.has_time or self.is_explained)
        return "critical" if is_final and assessment is self.leading else assessment.severity

    def create_alert(self, harmful_features: Sequence[str] = ()) -> Alert | None:
        """Return the one alert, if there is any. `harmful_features` has the most harmful first."""
        expected_share = self.expected_invalid_share
        if expected_share is not None and self.invalid_share - expected_share > MAX_INVALID_SHARE:
            return Alert(ALERT_KIND, "critical", InvalidProbabilities(self.invalid_share, expected_share))
        if not (leading := self.leading):
            return None
        breach, cause, severity = leading.breach, self.cause, self.get_severity(leading)
        assert breach and cause and severity
        harm, limit = (
            each if each and each.evidence == breach.evidence else None
            for each in (leading.harm, leading.limit)
        )
        features = harmful_features[:MAX_NAMED_FEATURES] if cause in (Cause.FEATURES, Cause.EXPECTED) else ()
        details = Degradation(
            leading.metric.name,
            breach.evidence,
            _round_number(breach.value),
            _round_number(leading.reference_value),
            Diagnosis(cause, round(self._explained_share, 3), tuple(features)),
            threshold=_round_number(harm.bound) if harm else None,
            run_length=harm.run_length if harm else 1,
            is_held=bool(harm and harm.is_held),
            limit=limit.bound if limit else None,
            other_metrics=tuple(each.metric.name for each in self._list_alerting() if each is not leading),
            unpredicted_class_count=self.unpredicted_class_count,
            label_coverage=self.label_coverage if self.is_provisional else None,
        )
        return Alert(ALERT_KIND, severity, details, None, *self.label)

    def _is_alerting(self, assessment: MetricAssessment) -> bool:
        """A segment's estimate rests on few sampled rows, so only its labels alert."""
        return bool(assessment.alert) and (self.is_whole_window or assessment.evidence != "estimated")

    def _list_alerting(self) -> list[MetricAssessment]:
        return list(filter(self._is_alerting, self.assessments))

    @property
    def _explained_share(self) -> float:
        """The share of the leading metric's harm that the estimate expects, or NaN."""
        leading = self.leading
        # An estimate from a baseline that has the harm expects it, whatever its cause.
        if not leading or not leading.harm or leading.harm.is_held or leading.has_earlier_baseline:
            return math.nan
        expected, known = (
            leading.metric.compute_harm(value, leading.reference_value)
            for value in (leading.estimated_value, leading.harm.value)
        )
        return expected / known


def _round_number(value: float) -> float:
    return float(f"{value:.{SIGNIFICANT_DIGITS}g}")
