"""Decides what a destination has yet to be told, from what it has been told."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from driftline.findings.alerts import SEVERITY_RANKS
from driftline.incidents.records import Incident


class EventType(StrEnum):
    """The values of drift_notifications.event."""

    OPENED = "opened"
    REOPENED = "reopened"
    WORSENED = "worsened"
    RESOLVED = "resolved"
    # The incident both opened and resolved between two messages.
    TRANSIENT = "transient"
    # These three are recorded without a message.
    ACCEPTED = "accepted"
    SKIPPED = "skipped"
    SUBSCRIBED = "subscribed"

    @property
    def is_opening(self) -> bool:
        """Whether it leaves the destination believing that the incident is open."""
        return self in (EventType.OPENED, EventType.REOPENED, EventType.WORSENED)

    @property
    def is_silent(self) -> bool:
        """Whether it is recorded without a message."""
        return self in (EventType.ACCEPTED, EventType.SKIPPED, EventType.SUBSCRIBED)


@dataclass(frozen=True)
class RecordedEvent:
    """The columns of drift_notifications that later calls need."""

    incident_id: str | None
    type: EventType
    severity: str | None


@dataclass(frozen=True)
class Event:
    """A change in an incident."""

    type: EventType
    incident: Incident


def list_events(
    incidents: Iterable[Incident], history: list[RecordedEvent], min_severity: str
) -> Iterator[Event]:
    """Yield the changes since `history`, which is one destination's record, oldest first."""
    by_incident = defaultdict(list)
    for recorded in history:
        by_incident[recorded.incident_id].append(recorded)
    for incident in incidents:
        recorded_events = by_incident[incident.incident_id]
        last = recorded_events[-1] if recorded_events else None
        if incident.is_resolved:
            event_type = _find_closing_event(incident, last, bool(history), min_severity)
        elif incident.status == "accepted":
            event_type = EventType.ACCEPTED if last and last.type.is_opening else None
        else:
            event_type = _find_opening_event(incident, last, min_severity)
        if event_type:
            yield Event(event_type, incident)


def _find_opening_event(
    incident: Incident, last: RecordedEvent | None, min_severity: str
) -> EventType | None:
    rank = SEVERITY_RANKS[incident.severity]
    if last and last.type.is_opening:
        # A fall in severity is not recorded, so an incident that fluctuates gets worse only once.
        return EventType.WORSENED if rank > SEVERITY_RANKS[str(last.severity)] else None
    if rank < SEVERITY_RANKS[min_severity]:
        return None
    return EventType.REOPENED if last and last.type != EventType.SKIPPED else EventType.OPENED


def _find_closing_event(
    incident: Incident, last: RecordedEvent | None, is_subscribed: bool, min_severity: str
) -> EventType | None:
    if last:
        return EventType.RESOLVED if last.type.is_opening or last.type == EventType.ACCEPTED else None
    is_news = (
        is_subscribed
        and not incident.is_historical
        and incident.resolution in ("passed", "new_level")
        and not incident.accepted_reason
        and SEVERITY_RANKS[incident.peak_severity] >= SEVERITY_RANKS[min_severity]
    )
    return EventType.TRANSIENT if is_news else EventType.SKIPPED
