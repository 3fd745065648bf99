"""Turns the assessments of a window or a segment into its alert."""

import math
from dataclasses import dataclass
from functools import cached_property

from driftline.alerts.assessment import MetricAssessment
from driftline.alerts.impact import FeatureImpact
from driftline.findings.alerts import Alert
from driftline.findings.performance import ALERT_KIND, Cause, Degradation, Diagnosis, InvalidProbabilities

# The features explain a harm if they account for the first share of it, and a part of it from the second.
EXPLAINED_SHARE, PARTLY_EXPLAINED_SHARE = 2 / 3, 1 / 3
MAX_NAMED_FEATURES = 3
# A window alerts if the share of its invalid probabilities exceeds the reference's by this much.
MAX_INVALID_SHARE = 0.01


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
            return Alert(ALERT_KIND, "critical", InvalidProbabilities(self.invalid_share, 0))
        if not (leading := self.leading) or not (cause := self.cause):
            return None
        names = [each.feature for each in impacts if each.is_harmless is False][:MAX_NAMED_FEATURES]
        breach = leading.limit or leading.harm
        assert breach
        details = Degradation(
            leading.metric.name,
            breach.evidence,
            breach.value,
            leading.reference_value,
            Diagnosis(
                cause,
                self._explained_share,
                tuple(names) if cause in (Cause.FEATURES, Cause.EXPECTED) else (),
            ),
            threshold=leading.harm.bound if leading.harm else None,
            run_length=leading.harm.run_length if leading.harm else 1,
            limit=leading.limit.bound if leading.limit else None,
            other_metrics=tuple(
                each.metric.name for each in self.assessments if each.alert and each is not leading
            ),
            unpredicted_class_count=self.unpredicted_class_count,
            label_coverage=self.provisional_coverage,
        )
        return Alert(ALERT_KIND, "critical" if self._is_critical(leading) else "warning", details)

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
