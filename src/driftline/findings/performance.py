"""The facts of the alerts on a model's performance. They hold no class label and no value of a feature."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from driftline.findings.alerts import Details

ALERT_KIND = "performance"

# `best_case` counts the prediction of each unlabelled row as right.
type Evidence = Literal["realized", "best_case", "estimated"]


class Cause(StrEnum):
    """Why a metric is worse."""

    # Labels show these three: the change in the features, a change in their relation to the target, or both.
    FEATURES = "features"
    RELATION = "relation"
    BOTH = "both"
    # Only the estimate is worse.
    EXPECTED = "expected"
    UNKNOWN = "unknown"
    # The metric is past `metric_limits`, and within its threshold.
    LIMIT = "limit"

    @property
    def is_measured(self) -> bool:
        """Whether labels have shown it."""
        return self in (Cause.FEATURES, Cause.RELATION, Cause.BOTH)


@dataclass(frozen=True)
class Diagnosis:
    """A cause, the share of the harm that the estimate expects, and the features that contribute most."""

    cause: Cause
    explained_share: float | None = None
    features: tuple[str, ...] = ()
    is_from_earlier_window: bool = False


@dataclass(frozen=True)
class Degradation(Details):
    """The leading metric of a window or a segment: past its threshold or its limit, or not yet recovered."""

    metric: str
    evidence: Evidence
    value: float | None
    reference_value: float | None
    diagnosis: Diagnosis
    # The value that each of `run_length` consecutive windows is past. None if only `limit` is breached.
    threshold: float | None = None
    run_length: int = 1
    # Whether the value is within `threshold`, and alerts because it has not recovered from an earlier window.
    is_held: bool = False
    limit: float | None = None
    other_metrics: tuple[str, ...] = ()
    unpredicted_class_count: int = 0
    # None unless the window is provisional.
    label_coverage: float | None = None

    @property
    def effect_size(self) -> float | None:
        if self.value is None or self.reference_value is None:
            return None
        return abs(self.value - self.reference_value)


@dataclass(frozen=True)
class InvalidProbabilities(Details):
    """The share of the probabilities that are missing or outside 0 to 1, in the window and the baseline."""

    share: float
    expected_share: float


def keep_best_diagnosis(newest: Details, earlier: Iterable[Details]) -> Details:
    """Return `newest`, with the last cause that labels showed in `earlier` if it has none of its own.

    `earlier` holds the details of the same incident and segment, oldest first.
    """
    if not isinstance(newest, Degradation) or newest.diagnosis.cause.is_measured:
        return newest
    diagnoses = [each.diagnosis for each in earlier if isinstance(each, Degradation)]
    best = next((each for each in reversed(diagnoses) if each.cause.is_measured), None)
    return replace(newest, diagnosis=replace(best, is_from_earlier_window=True)) if best else newest
