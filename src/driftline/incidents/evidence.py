"""What the reports say about one monitor: its alerts, and the windows in which each check had a verdict."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from driftline.incidents.records import KIND_FAMILIES

# A column of `segments` and one of its values.
type Segment = tuple[str, str | None]

# Where the advice begins in a message that was stored before alerts had the column `recommendation`.
ADVICE_START = re.compile(r"(?<=\.) (?=(?:Add|Check|Look|Restore|See) )")


@dataclass(frozen=True)
class WindowAlert:
    """A row of drift_alerts, or an alert of the newest window under the current reference and settings."""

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

    @property
    def is_harmless(self) -> bool:
        """Whether it is `info` in its own right, and so belongs to no incident."""
        return self.severity == "info" and self.accepted_reason is None

    def split_message(self) -> tuple[str, str | None]:
        """Return the finding and the recommendation."""
        if self.recommendation:
            return self.message.removesuffix(self.recommendation).rstrip(), self.recommendation
        finding, *advice = ADVICE_START.split(self.message, maxsplit=1)
        return finding, advice[0] if advice else None


@dataclass(frozen=True)
class WindowStatus:
    """The columns of drift_summary that say what could be checked in a window."""

    window_end: datetime
    status: str
    production_rows: int
    undated_rows: int | None


@dataclass
class Evidence:
    """Alerts and windows are in the order of their ends. Times in keys are the ends of windows."""

    alerts: list[WindowAlert] = field(default_factory=list)
    windows: list[WindowStatus] = field(default_factory=list)
    # The comparisons without a verdict: time, feature or None for an empty segment, segment column and value.
    unchecked: set[tuple[datetime, str | None, str | None, str | None]] = field(default_factory=set)
    # The windows in which the model's metrics had no verdict, by alert kind.
    unlabelled: defaultdict[str, set[datetime]] = field(default_factory=lambda: defaultdict(set))
    # The features that drive the classifier, most important first.
    drivers: defaultdict[datetime, list[str]] = field(default_factory=lambda: defaultdict(list))
    responsible_segments: dict[tuple[datetime, str | None], Segment] = field(default_factory=dict)
    # The text or embedding of each measure.
    measured_features: dict[str, str] = field(default_factory=dict)

    def has_verdict(self, alert: WindowAlert, window: WindowStatus) -> bool:
        """Return whether the check that raised `alert` could have raised it in `window`."""
        end = window.window_end
        if alert.kind == "undated_rows":
            # Only a run's newest window carries this alert, so those of missed runs say nothing.
            return not window.undated_rows or any(
                other.window_end == end and other.kind == alert.kind for other in self.alerts
            )
        if alert.kind in ("volume", "no_data", "type_change") and not alert.segment_column:
            return window.production_rows > 0
        if KIND_FAMILIES.get(alert.kind) == "model" and end in self.unlabelled[alert.kind]:
            return False
        return window.status == "ok" and self.unchecked.isdisjoint(
            [
                (end, alert.feature, None, None),
                (end, alert.feature, alert.segment_column, alert.segment_value),
            ]
        )
