"""Turns a monitor's episodes into incidents, and keeps the ids that earlier runs gave them."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count

from driftline.config.fingerprints import hash_text
from driftline.findings.alerts import SEVERITY_RANKS, parse_alert, serialize_alert
from driftline.findings.performance import ALERT_KIND as PERFORMANCE_KIND
from driftline.findings.performance import keep_best_diagnosis
from driftline.incidents.episodes import Episode, list_episodes
from driftline.incidents.evidence import Evidence, WindowAlert
from driftline.incidents.grouping import group_episodes
from driftline.incidents.records import MONITOR_ERROR, Incident, Subject, create_failure_alert, get_subject
from driftline.messages.alerts import render_alert
from driftline.messages.stored_text import split_message


@dataclass(frozen=True)
class MonitorState:
    """What a run knows about a monitor that has not failed."""

    # The end of its newest window. A backfill has none, and so changes no incident's status.
    latest_end: datetime | None
    # Whether this run computes its history from scratch.
    is_first_run: bool
    # The ends of the windows that this run computes.
    computed_ends: Collection[datetime]
    # Returns the reason under `accepted` that is now in force for an alert.
    get_accepted_reason: Callable[[WindowAlert], str | None]
    # The versions whose run has failed.
    failed_monitors: Collection[str] = ()


class IncidentLedger:
    """The incidents of one monitor and its versions. `as_of` dates the events that no window dates."""

    def __init__(self, monitor: str, stored: list[Incident], as_of: datetime, computed_at: datetime) -> None:
        self.monitor, self.as_of, self.computed_at = monitor, as_of, computed_at
        self.incidents = {incident.incident_id: incident for incident in stored}

    def record_error(self, monitor: str, error: object) -> None:
        """Open or continue the incident of a failed run. The others stay, since nothing was checked."""
        alert = create_failure_alert(error)
        text, details = render_alert(alert), serialize_alert(alert)
        for incident in self._list_unresolved():
            if (incident.kind, incident.monitor) == (MONITOR_ERROR, monitor):
                self._store_incident(replace(incident, message=text.finding, details=details))
                return
        self._store_incident(
            Incident(
                incident_id=self._create_id(Subject(MONITOR_ERROR), self.as_of),
                monitor=monitor,
                feature=None,
                segment_column=None,
                segment_value=None,
                kind=MONITOR_ERROR,
                severity="critical",
                status="open",
                started_at=self.as_of,
                first_window_end=None,
                last_window_start=None,
                last_window_end=None,
                resolved_at=None,
                resolution=None,
                window_count=0,
                message=text.finding,
                recommendation=text.recommendation,
                accepted_reason=None,
                peak_severity="critical",
                worsened_at=None,
                is_historical=False,
                computed_at=self.computed_at,
                details=details,
                affected_monitors=json.dumps([monitor]),
                affected_features="[]",
            )
        )

    def retire_all(self) -> None:
        """Resolve every unresolved incident, because the monitor is no longer checked."""
        for incident in self._list_unresolved():
            self._resolve_incident(incident, "retired")

    def record_evidence(self, family: Mapping[str, Evidence], state: MonitorState) -> None:
        """Bring the incidents into line with the alerts of the monitor and of its versions."""
        for incident in self._list_unresolved():
            if incident.kind == MONITOR_ERROR and incident.monitor not in state.failed_monitors:
                self._resolve_incident(incident, "passed")
        stored: defaultdict[Subject, list[Incident]] = defaultdict(list)
        for incident in self.incidents.values():
            stored[incident.subject].append(incident)
        unclaimed = {key for key, incident in self.incidents.items() if incident.kind != MONITOR_ERROR}
        merged = set()
        # Where an incident has been split, its newest part keeps the id.
        newest_end = max((end for each in family.values() for end in each.windows), default=self.as_of)
        episodes = group_episodes(list_episodes(self.monitor, family, state.failed_monitors), newest_end)
        for episode in reversed(episodes):
            subjects = {episode.subject, *(get_subject("", name) for name in episode.joined_features)}
            overlapping = [
                each for key in subjects for each in stored[key] if _is_same_problem(each, episode)
            ]
            candidates = [each for each in overlapping if each.incident_id in unclaimed]
            merged |= {each.incident_id for each in candidates}
            incident = self._describe_episode(episode, family, state)
            if previous := min(candidates, key=_rank_candidate, default=None):
                unclaimed.remove(previous.incident_id)
                self._store_incident(_continue_incident(previous, incident, state))
                continue
            is_news = not (state.is_first_run or state.latest_end is None or overlapping) and any(
                alerts[0].window_end in state.computed_ends for alerts in episode.windows
            )
            self._store_incident(replace(incident, is_historical=incident.is_resolved and not is_news))
        if state.latest_end:
            for incident_id in unclaimed:
                self._withdraw_incident(self.incidents[incident_id], incident_id in merged, state)

    def _withdraw_incident(self, incident: Incident, is_merged: bool, state: MonitorState) -> None:
        """Resolve an incident that no longer has alerts of its own."""
        if state.is_first_run and incident.is_resolved:
            del self.incidents[incident.incident_id]
        elif incident.resolution not in ("merged", "recomputed"):
            self._resolve_incident(incident, "merged" if is_merged else "recomputed")

    def _describe_episode(
        self, episode: Episode, family: Mapping[str, Evidence], state: MonitorState
    ) -> Incident:
        first, last = episode.first_alert, episode.last_alert
        severities = [alerts[0].severity for alerts in episode.windows]
        if not episode.next_pass and last.window_end != state.latest_end:
            last = _apply_acceptance(episode, state)
        last = _keep_best_cause(last, episode)
        segment_column, segment_value = episode.find_segment(family) or (None, None)
        message, recommendation = split_message(last.message, last.recommendation)
        monitors = episode.list_monitors()
        return Incident(
            incident_id=self._create_id(episode.subject, first.window_start),
            monitor=monitors[0],
            feature=episode.feature,
            segment_column=segment_column,
            segment_value=segment_value,
            kind=last.kind,
            severity=last.severity,
            status="resolved" if episode.next_pass else "accepted" if last.accepted_reason else "open",
            started_at=first.window_start,
            first_window_end=first.window_end,
            last_window_start=last.window_start,
            last_window_end=last.window_end,
            resolved_at=episode.next_pass,
            resolution=episode.resolution,
            window_count=len(episode.windows),
            message=message,
            recommendation=recommendation,
            accepted_reason=last.accepted_reason,
            peak_severity=max([*severities, last.severity], key=SEVERITY_RANKS.__getitem__),
            worsened_at=episode.worsened_at,
            is_historical=False,
            computed_at=self.computed_at,
            details=last.details,
            affected_monitors=json.dumps(monitors),
            affected_features=json.dumps(episode.list_features()),
        )

    def _create_id(self, subject: Subject, started_at: datetime) -> str:
        """A segment's value is left out, since it could be guessed from the hash after `drift_redact`."""
        key = f"{self.monitor} {subject.family} {subject.feature} {started_at}"
        candidates = (hash_text(f"{key} {attempt}") for attempt in count())
        return next(candidate for candidate in candidates if candidate not in self.incidents)

    def _list_unresolved(self) -> list[Incident]:
        return [incident for incident in self.incidents.values() if not incident.is_resolved]

    def _resolve_incident(self, incident: Incident, resolution: str) -> None:
        resolved_at = incident.resolved_at or self.as_of
        self._store_incident(
            replace(incident, status="resolved", resolution=resolution, resolved_at=resolved_at)
        )

    def _store_incident(self, incident: Incident) -> None:
        self.incidents[incident.incident_id] = replace(incident, computed_at=self.computed_at)


def _is_same_problem(incident: Incident, episode: Episode) -> bool:
    """Return whether the alerting windows of a stored incident overlap an episode."""
    assert incident.first_window_end and incident.last_window_end
    if incident.first_window_end > episode.last_alert.window_end:
        return False
    # After a change of reference or settings, the newest window can alert while its stored row does not.
    is_adjacent = not incident.is_resolved and incident.last_window_end == episode.previous_pass
    return is_adjacent or incident.last_window_end >= episode.first_alert.window_end


def _rank_candidate(incident: Incident) -> tuple[object, ...]:
    """Of incidents that have merged, the one that is still being followed keeps its id."""
    is_withdrawn = incident.resolution in ("merged", "recomputed")
    return (
        incident.is_resolved,
        is_withdrawn,
        -SEVERITY_RANKS[incident.severity],
        incident.started_at,
        incident.incident_id,
    )


def _continue_incident(previous: Incident, current: Incident, state: MonitorState) -> Incident:
    if state.latest_end is None and not (previous.is_resolved and current.is_resolved):
        return previous
    # What format 2 has resolved stays so, unless a later release has stored an alert of it.
    is_settled = previous.resolution == "passed" or (
        previous.resolution == "retired" and current.monitor != previous.monitor
    )
    if is_settled and not previous.affected_monitors and current.details is None:
        return previous
    current = replace(current, incident_id=previous.incident_id)
    if not current.is_resolved:
        return current
    current = replace(current, is_historical=previous.is_historical)
    assert current.resolved_at and previous.last_window_end
    was_recomputed = previous.resolution == "recomputed" and previous.resolved_at == current.resolved_at
    if was_recomputed or current.resolved_at <= previous.last_window_end:
        return replace(current, resolution="recomputed")
    return current


def _apply_acceptance(episode: Episode, state: MonitorState) -> WindowAlert:
    """Return the leading alert under today's `accepted`, which a window that is not recomputed misses."""
    severities = (alerts[0].severity for alerts in reversed(episode.windows) if not alerts[0].accepted_reason)
    for alert in episode.windows[-1]:
        if not state.get_accepted_reason(alert):
            severity = next(severities, "warning") if alert.accepted_reason else alert.severity
            return replace(alert, severity=severity, accepted_reason=None)
    leading = episode.last_alert
    return replace(leading, severity="info", accepted_reason=state.get_accepted_reason(leading))


def _keep_best_cause(last: WindowAlert, episode: Episode) -> WindowAlert:
    """Return an alert on the model with the last cause that labels have shown in its episode and segment."""
    if last.kind != PERFORMANCE_KIND or not last.details:
        return last
    earlier = (
        parse_alert(each.details).details
        for alerts in episode.windows[:-1]
        for each in alerts
        if each.details
        and (each.segment_column, each.segment_value) == (last.segment_column, last.segment_value)
    )
    alert = parse_alert(last.details)
    if (details := keep_best_diagnosis(alert.details, earlier)) is alert.details:
        return last
    alert = replace(alert, details=details)
    text = render_alert(alert)
    return replace(
        last, message=text.message, recommendation=text.recommendation, details=serialize_alert(alert)
    )
