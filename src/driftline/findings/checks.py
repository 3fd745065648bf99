"""A check: one test of one column or of a whole window, which one or more kinds of alert can fail."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from driftline.findings.alerts import Alert


class CheckName(StrEnum):
    """The values of drift_checks.check_name."""

    SCHEMA = "schema"
    MISSING_VALUES = "missing_values"
    VALUES = "values"
    DRIFT = "drift"
    ROW_COUNT = "row_count"
    VOLUME = "volume"
    UNDATED_ROWS = "undated_rows"
    SEGMENTS = "segments"
    ADVERSARIAL = "adversarial"
    RELATIONSHIP = "relationship"
    PERFORMANCE = "performance"


class Outcome(StrEnum):
    """The values of drift_checks.outcome."""

    PASSED = "passed"
    ALERTED = "alerted"
    NOT_CHECKED = "not_checked"


class Reason(StrEnum):
    """The values of drift_checks.reason_code."""

    # These two qualify a pass.
    SMALL_SAMPLE = "small_sample"
    NEW_LEVEL = "new_level"
    # The others say why a check could not fail.
    EXPECTED_PAUSE = "expected_pause"
    NO_ROWS = "no_rows"
    NO_VALUES = "no_values"
    TOO_FEW_ROWS = "too_few_rows"
    SMALL_SEGMENTS = "small_segments"
    NO_BASELINE = "no_baseline"
    BASELINE_TOO_VARIABLE = "baseline_too_variable"
    MISSING_COLUMN = "missing_column"
    LEFT_OUT = "left_out"
    CALENDAR = "calendar"
    IDENTIFIER = "identifier"
    NO_FEATURES = "no_features"
    LABELS_PENDING = "labels_pending"
    TOO_FEW_LABELS = "too_few_labels"

    @property
    def allows_pass(self) -> bool:
        """Whether the check could have failed nonetheless."""
        return self in (Reason.SMALL_SAMPLE, Reason.NEW_LEVEL)


@dataclass(frozen=True)
class Check:
    """A check's power in one window. Its alerts, if it has any, are listed separately."""

    name: CheckName
    feature: str | None = None
    # The smallest effect that would have alerted.
    detectable_effect: float | None = None
    reason: Reason | None = None

    @property
    def could_fail(self) -> bool:
        """Whether the absence of an alert counts as a pass."""
        return self.reason is None or self.reason.allows_pass

    def mark_new_level(self) -> Check:
        """Return the check, with the reason that it passes only against a baseline that has changed."""
        return replace(self, reason=Reason.NEW_LEVEL) if self.could_fail else self


# By the `status` of a window or of a feature in it.
STATUS_REASONS = {
    "no_data": Reason.NO_ROWS,
    "no_history": Reason.NO_BASELINE,
    "missing_column": Reason.MISSING_COLUMN,
    "all_missing": Reason.NO_VALUES,
    "too_few_rows": Reason.TOO_FEW_ROWS,
}
COLUMN_CHECKS = {
    **dict.fromkeys(("missing_column", "new_column", "type_change"), CheckName.SCHEMA),
    **dict.fromkeys(("missing_values", "unreadable_values", "not_checked"), CheckName.MISSING_VALUES),
    "drift": CheckName.DRIFT,
}
WINDOW_CHECKS = {
    **dict.fromkeys(("performance", "concept_drift"), CheckName.PERFORMANCE),
    "adversarial": CheckName.ADVERSARIAL,
    "relationship": CheckName.RELATIONSHIP,
    "not_checked": CheckName.ROW_COUNT,
    "undated_rows": CheckName.UNDATED_ROWS,
}


def get_check_name(kind: str, feature: str | None) -> CheckName:
    """Return the check that an alert of `kind` fails."""
    if feature is None:
        return WINDOW_CHECKS.get(kind, CheckName.VOLUME)
    return COLUMN_CHECKS.get(kind, CheckName.VALUES)


def decide_outcomes(checks: Iterable[Check], alerts: Iterable[Alert]) -> dict[Check, Outcome]:
    """Return the outcome of each of a window's checks. An accepted alert fails its check too."""
    by_key = {(check.name, check.feature): check for check in checks}
    alerted = dict.fromkeys(
        (get_check_name(alert.kind, alert.feature), alert.feature)
        for alert in alerts
        if alert.severity != "info" or alert.accepted_reason
    )
    outcomes = {
        check: Outcome.PASSED if check.could_fail else Outcome.NOT_CHECKED
        for key, check in by_key.items()
        if key not in alerted
    }
    for key in alerted:
        check = by_key.get(key, Check(*key))
        reason = check.reason if check.reason == Reason.SMALL_SAMPLE else None
        outcomes[replace(check, reason=reason)] = Outcome.ALERTED
    return outcomes
