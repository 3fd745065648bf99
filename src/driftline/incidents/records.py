"""An incident, and the subject that its alerts share."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from driftline.findings.alerts import SEVERITY_RANKS, Alert
from driftline.findings.details import MonitorFailure

MONITOR_ERROR, ADVERSARIAL, RELATIONSHIP = "monitor_error", "adversarial", "relationship"
# Kinds without a feature that one cause raises in turn: a feed that stops shows as volume, then as no_data.
KIND_FAMILIES = {
    "volume": "feed",
    "no_data": "feed",
    "not_checked": "feed",
    "concept_drift": "model",
    "performance": "model",
}


class Subject(NamedTuple):
    """What alerts are about: a feature in all of its segments, or else a family of kinds in one segment."""

    family: str
    feature: str | None = None
    segment_column: str | None = None
    segment_value: str | None = None


def get_subject(
    kind: str, feature: str | None, segment_column: str | None = None, segment_value: str | None = None
) -> Subject:
    """Return the subject of an alert or an incident."""
    if feature is not None:
        return Subject("feature", feature.lower())
    family = KIND_FAMILIES.get(kind, kind)
    return Subject(family) if family == "model" else Subject(family, None, segment_column, segment_value)


def create_failure_alert(error: object) -> Alert:
    """Return the alert of a monitor whose run ended with `error`."""
    return Alert(MONITOR_ERROR, "critical", MonitorFailure(str(error)))


@dataclass(frozen=True)
class Incident:
    """A row of drift_incidents. models/reports/incidents.yml describes the fields."""

    incident_id: str
    monitor: str
    feature: str | None
    segment_column: str | None
    segment_value: str | None
    kind: str
    severity: str
    status: str
    started_at: datetime
    first_window_end: datetime | None
    last_window_start: datetime | None
    last_window_end: datetime | None
    resolved_at: datetime | None
    resolution: str | None
    window_count: int
    message: str
    recommendation: str | None
    accepted_reason: str | None
    peak_severity: str
    worsened_at: datetime | None
    is_historical: bool
    computed_at: datetime
    # These are NULL in format 2.
    details: str | None = None
    affected_monitors: str | None = None
    affected_features: str | None = None

    def list_monitors(self) -> list[str]:
        """Return the monitors that have the problem."""
        return json.loads(self.affected_monitors) if self.affected_monitors else [self.monitor]

    @property
    def subject(self) -> Subject:
        """What its alerts are about."""
        return get_subject(self.kind, self.feature, self.segment_column, self.segment_value)

    @property
    def is_resolved(self) -> bool:
        """Whether it is neither open nor accepted."""
        return self.status == "resolved"

    @property
    def sort_key(self) -> tuple[object, ...]:
        """Orders incidents worst first: a failed monitor, then by severity, then the oldest."""
        rank = SEVERITY_RANKS[self.severity]
        return self.kind != MONITOR_ERROR, -rank, self.started_at, self.monitor, self.message
