"""What the reports say about one monitor or version: its alerts, and which checks passed in each window."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from driftline.findings.alerts import parse_alert
from driftline.findings.checks import CheckName, Outcome, Reason, get_check_name

# A column of `segments` and one of its values.
type Segment = tuple[str, str | None]
type Resolution = Literal["passed", "new_level", "retired"]

# A check with one of these reasons will not run again under the current reference and settings.
PERMANENT_REASONS = (Reason.CALENDAR, Reason.IDENTIFIER, Reason.LEFT_OUT, Reason.NO_FEATURES)
# An effect is a share beyond the expected one, so that of a whole window falls just short of 1.
DETECTABLE_FRACTION = 0.9


@dataclass(frozen=True)
class WindowAlert:
    """A row of drift_alerts, or an alert of the newest window under the current reference and settings."""

    monitor: str
    window_start: datetime
    window_end: datetime
    feature: str | None
    segment_column: str | None
    segment_value: str | None
    kind: str
    severity: str
    message: str
    recommendation: str | None
    accepted_reason: str | None
    details: str | None

    @property
    def is_harmless(self) -> bool:
        """Whether it is `info` in its own right, and so belongs to no incident."""
        return self.severity == "info" and self.accepted_reason is None

    @cached_property
    def related_features(self) -> tuple[str, ...]:
        """The other features whose alerts have the same cause."""
        return parse_alert(self.details).related_features if self.details else ()

    @property
    def is_marginal(self) -> bool:
        """Whether the effect is so near its threshold that it may come and go."""
        return bool(self.details and parse_alert(self.details).is_marginal)

    def is_detectable(self, detectable_effect: float | None, has_comparable_size: bool) -> bool:
        """Return whether a small sample with this power would have raised the alert again.

        One that is much smaller than the alert's can miss by chance any fault that does not affect all rows.
        """
        effect_size = parse_alert(self.details).details.effect_size if self.details else None
        if effect_size is None or detectable_effect is None:
            return False
        if has_comparable_size:
            return effect_size >= DETECTABLE_FRACTION * detectable_effect
        return self.feature is not None and effect_size >= DETECTABLE_FRACTION


@dataclass(frozen=True)
class WindowStatus:
    """The columns of drift_summary that say what could be checked in a window."""

    window_end: datetime
    status: str
    production_rows: int
    undated_rows: int | None
    total_features_checked: int
    reference_id: str


@dataclass(frozen=True)
class CheckResult:
    """Columns of drift_checks."""

    outcome: str
    reason_code: str | None
    detectable_effect: float | None


@dataclass
class Evidence:
    """Alerts and windows are in the order of their ends. Times in keys are the ends of windows."""

    alerts: list[WindowAlert] = field(default_factory=list)
    windows: dict[datetime, WindowStatus] = field(default_factory=dict)
    # By time, lowercase feature or None, and check name.
    checks: dict[tuple[datetime, str | None, str], CheckResult] = field(default_factory=dict)
    # The segments without a full verdict, by time, feature or else check name, column and value.
    # Each has the smallest effect that would still have alerted, if there is one.
    unchecked_segments: dict[tuple[datetime, str, str, str | None], float | None] = field(
        default_factory=dict
    )
    # In windows stored before drift_checks: the features and kinds of model alert with no verdict.
    unchecked_subjects: set[tuple[datetime, str]] = field(default_factory=set)
    # The features that drive the classifier, most important first.
    drivers: defaultdict[datetime, list[str]] = field(default_factory=lambda: defaultdict(list))
    responsible_segments: dict[tuple[datetime, str | None], Segment] = field(default_factory=dict)
    # The text or embedding of each measure.
    measured_features: dict[str, str] = field(default_factory=dict)

    def has_checks(self, window_end: datetime) -> bool:
        """Return whether a window has rows in drift_checks."""
        return (window_end, None, CheckName.ROW_COUNT) in self.checks

    def find_resolution(self, alert: WindowAlert, window: WindowStatus) -> Resolution | None:
        """Return how a later window without `alert` ends it, or None if it shows nothing about it."""
        end, name = window.window_end, get_check_name(alert.kind, alert.feature)
        if name == CheckName.UNDATED_ROWS:
            # Only a run's newest window has this check, so those of missed runs say nothing.
            is_checked = any(other.window_end == end and other.kind == alert.kind for other in self.alerts)
            return "passed" if is_checked or not window.undated_rows else None
        if not window.production_rows or not self._has_segment_verdict(alert, end, name):
            return None
        check = self.checks.get(_get_check_key(alert, end))
        if check is None:
            return "retired" if self.has_checks(end) else self._read_status(alert, window)
        alerting_window = self.windows.get(alert.window_end)
        if check.outcome == Outcome.NOT_CHECKED:
            has_new_reference = not alerting_window or alerting_window.reference_id != window.reference_id
            is_permanent = check.reason_code in PERMANENT_REASONS or (
                check.reason_code == Reason.BASELINE_TOO_VARIABLE and has_new_reference
            )
            return "retired" if is_permanent else None
        if check.reason_code == Reason.SMALL_SAMPLE:
            is_comparable = alerting_window and 2 * window.production_rows >= alerting_window.production_rows
            if not alert.is_detectable(check.detectable_effect, bool(is_comparable)):
                return None
        # Rows that return are a recovery at any level.
        return "new_level" if check.reason_code == Reason.NEW_LEVEL and alert.kind != "no_data" else "passed"

    def restore_alert(self, alert: WindowAlert) -> None:
        """Add a stored alert of the newest window, if its check cannot be run now, as without its labels."""
        check = self.checks.get(_get_check_key(alert, alert.window_end))
        if check and check.outcome == Outcome.NOT_CHECKED and check.reason_code not in PERMANENT_REASONS:
            self.alerts.append(alert)

    def _has_segment_verdict(self, alert: WindowAlert, end: datetime, check_name: str) -> bool:
        """An alert on a whole feature also needs a verdict in the segment that was responsible for it."""
        column, value = alert.segment_column or "", alert.segment_value
        if not column and self.has_checks(end):
            column, value = self.responsible_segments.get((alert.window_end, alert.feature), ("", None))
        key = (alert.feature or check_name, column, value)
        if (end, *key) not in self.unchecked_segments:
            return True
        is_comparable = alert.segment_column and (alert.window_end, *key) in self.unchecked_segments
        return alert.is_detectable(self.unchecked_segments[end, *key], bool(is_comparable))

    def _read_status(self, alert: WindowAlert, window: WindowStatus) -> Resolution | None:
        """Decide on a window that was stored before drift_checks."""
        if alert.kind in ("volume", "no_data", "type_change") and not alert.segment_column:
            return "passed"
        is_unchecked = (window.window_end, alert.feature or alert.kind) in self.unchecked_subjects
        return "passed" if window.status == "ok" and not is_unchecked else None


def _get_check_key(alert: WindowAlert, window_end: datetime) -> tuple[datetime, str | None, str]:
    return window_end, alert.feature and alert.feature.lower(), get_check_name(alert.kind, alert.feature)
