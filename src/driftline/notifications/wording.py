"""The text about incidents in notifications and in dbt's log."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from driftline.findings.alerts import parse_alert
from driftline.incidents.records import MONITOR_ERROR, Incident
from driftline.messages.alerts import format_segment
from driftline.notifications.events import Event, EventType
from driftline.reporting.formatting import format_code, format_count, format_list, format_period, format_time

MAX_LOG_LINES = 5
# An engine's error or a category's name can be of any length.
MAX_LINE_LENGTH = 600
# In the order in which a message lists them.
EVENT_LABELS = {
    EventType.WORSENED: "got worse",
    EventType.OPENED: "opened",
    EventType.REOPENED: "opened again",
    EventType.TRANSIENT: "opened and resolved",
    EventType.RESOLVED: "resolved",
}
# An incident that closes without evidence of recovery is not called resolved.
RESOLUTION_LABELS = {"new_level": "closed at a new level", "retired": "closed unchecked", "merged": "merged"}
RESOLUTIONS = {
    "passed": "A later window passed the check.",
    "recomputed": "Its windows no longer alert, after a change in their rows, the reference or the settings.",
    "new_level": "It has not recovered. The change has lasted so long that it is now the baseline.",
    "merged": "It continues as part of another incident.",
    "retired": "It is no longer checked, so it may not have recovered.",
}
ERROR_RESOLUTION = "The monitor ran without an error."
# What some chat service reads as a mention, a link or emphasis, even in a message that is sent as plain text.
MARKUP = re.compile(r"[@<>*`~|\[\]\\]|:(?=//)|(?<!\S)#(?=\w)|(?<![^\W_])_|_(?![^\W_])")
FULLWIDTH_OFFSET = ord("\N{FULLWIDTH COMMERCIAL AT}") - ord("@")


@dataclass(frozen=True)
class Message:
    """`severity` is that of its worst open incident, or None if it only resolves incidents."""

    title: str
    sections: list[list[str]]
    severity: str | None


def compose_digest(events: Sequence[Event]) -> Message:
    """Return one message with a section for each event, worst first."""
    order = list(EVENT_LABELS)
    events = sorted(events, key=lambda each: (each.incident.is_resolved, each.incident.sort_key))
    counts = Counter(map(_get_label, sorted(events, key=lambda event: order.index(event.type))))
    changes = [
        f"{count if index else format_count(count, 'incident')} {label}"
        for index, (label, count) in enumerate(counts.items())
    ]
    monitors = list(dict.fromkeys(event.incident.monitor for event in events))
    return _create_message(f"{', '.join(changes)} in {format_list(monitors, 3)}", events)


def compose_incident_message(event: Event) -> Message:
    """Return a message whose title tells its incident from others in a list."""
    return _create_message(f"{_format_subject(event.incident)} ({format_code(event.incident.kind)})", [event])


def format_log_lines(incidents: Sequence[Incident]) -> list[str]:
    """Return a line for each of the worst incidents, and one that counts the rest."""
    lines = []
    for incident in sorted(incidents, key=lambda each: each.sort_key)[:MAX_LOG_LINES]:
        reason, segment = incident.accepted_reason, _format_segment(incident)
        label = "accepted" if reason else incident.severity
        where = f"{incident.monitor}, mainly where {segment}" if segment else incident.monitor
        advice = f"Reason: {reason}" if reason else incident.recommendation or ""
        since = _format_start(incident)
        lines.append(
            remove_control_characters(f"[{label}] {where}, since {since}: {incident.message} {advice}")
        )
    if len(incidents) > len(lines):
        lines.append(f"and {len(incidents) - len(lines)} more in drift_incidents")
    return lines


def remove_control_characters(text: str) -> str:
    """Return `text` as one line, without terminal escapes or changes of direction."""
    printable = (" " if unicodedata.category(each) in ("Cc", "Cf") else each for each in text)
    return " ".join("".join(printable).split())


def _create_message(summary: str, events: Sequence[Event]) -> Message:
    worst = events[0].incident
    return Message(
        title=_escape_markup(f"Driftline: {summary}"),
        sections=[list(map(_escape_markup, _describe_event(event))) for event in events],
        severity=None if worst.is_resolved else worst.severity,
    )


def _get_label(event: Event) -> str:
    return RESOLUTION_LABELS.get(event.incident.resolution or "", EVENT_LABELS[event.type])


def _format_subject(incident: Incident) -> str:
    return ", ".join(filter(None, (*incident.list_monitors(), incident.feature)))


def _describe_event(event: Event) -> Iterator[str]:
    incident = event.incident
    severity = incident.peak_severity if incident.is_resolved else incident.severity
    subject = _format_subject(incident)
    yield f"{_get_label(event).capitalize()}: {subject} ({severity}, incident {incident.incident_id})"
    yield f"{'Was' if incident.is_resolved else 'What'}: {incident.message}"
    if segment := _format_segment(incident):
        yield f"Where: {segment}"
    yield _format_duration(incident)
    if incident.kind == MONITOR_ERROR and incident.resolution == "passed":
        yield ERROR_RESOLUTION
    elif incident.resolution:
        yield RESOLUTIONS[incident.resolution]
    elif incident.recommendation:
        yield f"Action: {incident.recommendation}"


def _format_duration(incident: Incident) -> str:
    if incident.last_window_end is None:
        return f"Since: {format_time(incident.started_at)}"
    windows = format_count(incident.window_count, "alerting window")
    if incident.is_resolved:
        period = format_period({"window_start": incident.started_at, "window_end": incident.last_window_end})
        return f"When: {period} ({windows})"
    return f"Since: {_format_start(incident)} ({windows})"


def _format_start(incident: Incident) -> str:
    start = format_time(incident.started_at)
    if incident.worsened_at and incident.severity == "critical":
        return f"{start}, critical since {format_time(incident.worsened_at)}"
    return start


def _format_segment(incident: Incident) -> str | None:
    """Return the segment responsible, unless the message names it."""
    if incident.segment_column is None:
        return None
    segment = format_segment(incident.segment_column, incident.segment_value)
    is_named = incident.details and parse_alert(incident.details).segment_column
    return None if is_named else segment


def _escape_markup(line: str) -> str:
    """Return one bounded line with each markup character in its fullwidth form, which is not parsed."""
    line = remove_control_characters(line)
    if len(line) > MAX_LINE_LENGTH:
        line = line[: MAX_LINE_LENGTH - 1] + "\N{HORIZONTAL ELLIPSIS}"
    return MARKUP.sub(lambda match: chr(ord(match[0]) + FULLWIDTH_OFFSET), line)
