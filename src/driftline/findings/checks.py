"""A check: one test of one column or of a whole window, which one or more kinds of alert can fail."""

from dataclasses import dataclass
from enum import StrEnum


class CheckName(StrEnum):
    """The values of drift_checks.check_name."""

    SCHEMA = "schema"
    MISSING_VALUES = "missing_values"
    VALUES = "values"
    DRIFT = "drift"
    VOLUME = "volume"
    UNDATED_ROWS = "undated_rows"
    ADVERSARIAL = "adversarial"
    PERFORMANCE = "performance"


class Outcome(StrEnum):
    """The values of drift_checks.outcome."""

    PASSED = "passed"
    ALERTED = "alerted"
    NOT_CHECKED = "not_checked"


class Reason(StrEnum):
    """The values of drift_checks.reason_code."""

    # These three qualify a pass.
    SMALL_SAMPLE = "small_sample"
    NEW_LEVEL = "new_level"
    EXPECTED_PAUSE = "expected_pause"
    # The others say why a check could not fail.
    NO_ROWS = "no_rows"
    NO_VALUES = "no_values"
    TOO_FEW_ROWS = "too_few_rows"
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
        return self in (Reason.SMALL_SAMPLE, Reason.NEW_LEVEL, Reason.EXPECTED_PAUSE)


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


COLUMN_CHECKS = {
    **dict.fromkeys(("missing_column", "new_column", "type_change", "not_checked"), CheckName.SCHEMA),
    **dict.fromkeys(("missing_values", "unreadable_values"), CheckName.MISSING_VALUES),
    "drift": CheckName.DRIFT,
}
WINDOW_CHECKS = {
    **dict.fromkeys(("performance", "concept_drift"), CheckName.PERFORMANCE),
    "adversarial": CheckName.ADVERSARIAL,
    "undated_rows": CheckName.UNDATED_ROWS,
}


def get_check_name(kind: str, feature: str | None) -> CheckName:
    """Return the check that an alert of `kind` fails."""
    if feature is None:
        return WINDOW_CHECKS.get(kind, CheckName.VOLUME)
    return COLUMN_CHECKS.get(kind, CheckName.VALUES)
