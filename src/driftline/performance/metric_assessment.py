"""One metric in one window and segment: its values, its bounds, and the verdict that follows from them."""

import math
from dataclasses import dataclass, replace
from datetime import datetime

from driftline.findings.alerts import Severity
from driftline.findings.performance import Evidence
from driftline.statistics.metrics import Metric

# A harm is critical in its first window if the error is this multiple of the reference's, and the harm is
# this multiple of its threshold. A holiday week can triple a forecast's error.
GROSS_ERROR_RATIO, GROSS_THRESHOLD_RATIO = 4, 2
# In its first days it needs this multiple instead, because a single holiday can raise the error further.
BRIEF_ERROR_RATIO = 8


@dataclass(frozen=True)
class Breach:
    """A value past a bound, which is a threshold or one of `metric_limits`."""

    evidence: Evidence
    value: float
    bound: float
    run_length: int = 1
    is_lasting: bool = False
    # Whether the value is within `bound`, and has not recovered from an earlier breach.
    is_held: bool = False


@dataclass(frozen=True)
class MetricLimit:
    """One of `metric_limits`. A segment must be past it by `margin`, which covers its sampling error."""

    is_minimum: bool
    bound: float
    margin: float = 0

    def compute_excess(self, value: float) -> float:
        """Return how far `value` is past the bound."""
        return self.bound - value if self.is_minimum else value - self.bound


@dataclass(frozen=True)
class MetricAssessment:
    """An unknown number is NaN."""

    metric: Metric
    reference_value: float
    realized_value: float
    # The realized value if `has_labels`, or else the best case, and its number of rows.
    known_value: float
    known_count: int
    row_count: int
    estimated_value: float
    estimate_low: float
    estimate_high: float
    # The smallest harm that matters.
    floor: float
    # Whether all labels have arrived and are enough for a verdict.
    has_labels: bool
    # Whether labels are so few that the estimate can alert.
    uses_estimate: bool
    limits: tuple[MetricLimit, ...] = ()
    # The worst value that one window may have.
    threshold: float = math.nan
    harm: Breach | None = None
    # The end of the first window in which labels showed `harm`, if the metric has not recovered since.
    worse_since: datetime | None = None
    # Whether `reference_value` and `threshold` are from an earlier rolling baseline than the estimate.
    has_earlier_baseline: bool = False
    # Whether it has not recovered, and passes because a rolling baseline has taken in its harm.
    is_new_level: bool = False
    # Whether it continues an incident that has been critical.
    was_critical: bool = False
    # Whether the harm has lasted only a few days.
    is_brief: bool = False
    # Whether the window has under `min_rows` rows, so that only a gross harm shows.
    is_small_sample: bool = False

    def without_verdict(self) -> MetricAssessment:
        """Return the assessment as if its labels were too few."""
        return replace(self, has_labels=False, known_value=math.nan, is_new_level=False)

    @property
    def known_evidence(self) -> Evidence:
        """What `known_value` is."""
        return "realized" if self.has_labels else "best_case"

    @property
    def known_harm(self) -> float:
        """How much worse `known_value` is than the reference."""
        return self.metric.compute_harm(self.known_value, self.reference_value)

    @property
    def harm_threshold(self) -> float:
        """How much worse `threshold` is than the reference."""
        return self.metric.compute_harm(self.threshold, self.reference_value)

    @property
    def limit(self) -> Breach | None:
        """The breach of `metric_limits` with the strongest evidence."""
        for limit in self.limits:
            # A best case bounds a metric from one side only.
            is_certain = self.has_labels or limit.is_minimum == (self.metric.best == "high")
            if is_certain and limit.compute_excess(self.known_value) > limit.margin:
                return Breach(self.known_evidence, self.known_value, limit.bound)
        for limit in self.limits if self.uses_estimate else ():
            if limit.compute_excess(self.estimated_value) > limit.margin:
                return Breach("estimated", self.estimated_value, limit.bound)
        return None

    @property
    def breach(self) -> Breach | None:
        """`limit` or `harm`, whichever has the stronger evidence."""
        breaches = filter(None, (self.limit, self.harm))
        return min(breaches, key=lambda breach: breach.evidence == "estimated", default=None)

    @property
    def is_worse(self) -> bool | None:
        """Only labels can show that a model is not worse, and only against a bound that it could breach."""
        if self.breach:
            return True
        has_value = self.has_labels and not self.is_small_sample and not math.isnan(self.realized_value)
        return False if has_value and (self.is_threshold_reachable or self.limits) else None

    @property
    def is_threshold_reachable(self) -> bool:
        """Whether the metric can take a value past `threshold`."""
        lowest, highest = self.metric.bounds
        return self.threshold > lowest if self.metric.best == "high" else self.threshold < highest

    @property
    def evidence(self) -> Evidence | None:
        """What `is_worse` follows from."""
        if breach := self.breach:
            return breach.evidence
        return None if self.is_worse is None else "realized"

    @property
    def can_alert(self) -> bool:
        """Whether the metric alerts on its threshold, or has a limit."""
        return self.metric.alerts or bool(self.limits)

    @property
    def alert(self) -> bool | None:
        """Whether it calls for an alert."""
        return self.is_worse and (self.metric.alerts or self.limit is not None)

    @property
    def severity(self) -> Severity | None:
        """The severity of its alert."""
        if not self.alert:
            return None
        is_limit = bool(self.limit and self.limit.evidence != "estimated")
        is_harm = bool(self.harm and ((self.harm.is_lasting and not self.is_brief) or self._is_gross))
        return "critical" if is_limit or is_harm or self.was_critical else "warning"

    @property
    def is_outside_estimate(self) -> bool | None:
        """Whether the realized value is outside the estimate's interval."""
        if not self.has_labels or math.isnan(self.realized_value + self.estimate_low):
            return None
        is_equal = math.isclose(self.realized_value, self.estimated_value, abs_tol=1e-12)
        return not (is_equal or self.estimate_low <= self.realized_value <= self.estimate_high)

    @property
    def is_estimate_harmless(self) -> bool:
        """Whether the estimate is worse than the reference by less than matters."""
        return self.metric.compute_harm(self.estimated_value, self.reference_value) <= self.floor

    @property
    def _is_gross(self) -> bool:
        min_harm = 0 if self.is_small_sample else GROSS_THRESHOLD_RATIO * self.harm_threshold
        factor = (BRIEF_ERROR_RATIO - 1) / (GROSS_ERROR_RATIO - 1) if self.is_brief else 1
        return self.metric.is_headline and self.known_harm > max(factor * self.gross_harm, min_harm)

    @property
    def gross_harm(self) -> float:
        """The harm at which the headline metric's error is GROSS_ERROR_RATIO times the reference's."""
        reference_error = self.reference_value if self.metric.best == "low" else 1 - self.reference_value
        return (GROSS_ERROR_RATIO - 1) * reference_error
