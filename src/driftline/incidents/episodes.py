"""Groups a monitor's alerts into episodes: one subject's alerts, from one passing window to the next.

An episode spans the monitor's versions, and a version that replaces another inherits its open alerts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

from driftline.findings.alerts import SEVERITY_RANKS
from driftline.findings.performance import ALERT_KIND as PERFORMANCE_KIND
from driftline.incidents.evidence import Evidence, Resolution, Segment, WindowAlert
from driftline.incidents.records import ADVERSARIAL, RELATIONSHIP, Subject, get_subject


@dataclass
class Episode:
    """`previous_pass` and `next_pass` are the ends of the passing windows around it, where there are any."""

    subject: Subject
    feature: str | None
    previous_pass: datetime | None
    next_pass: datetime | None = None
    resolution: Resolution | None = None
    # By monitor, the alerts that no later window has shown to have ended.
    open_alerts: dict[str, list[WindowAlert]] = field(default_factory=dict)
    # The alerts of each alerting window, the leading one first.
    windows: list[list[WindowAlert]] = field(default_factory=list)
    # If it joins several episodes that have one cause, all of their features.
    joined_features: list[str] = field(default_factory=list)

    @property
    def first_alert(self) -> WindowAlert:
        """The leading alert of the first window."""
        return self.windows[0][0]

    @property
    def last_alert(self) -> WindowAlert:
        """The leading alert of the last window."""
        return self.windows[-1][0]

    @property
    def worsened_at(self) -> datetime | None:
        """The start of the first critical window, if warnings came before it."""
        leading = [alerts[0] for alerts in self.windows if not alerts[0].accepted_reason]
        first_critical = next((alert for alert in leading if alert.severity == "critical"), None)
        return first_critical.window_start if first_critical and first_critical is not leading[0] else None

    def list_features(self) -> list[str]:
        """Return the features that have had the problem. The leading alert's comes first."""
        related = (name for alerts in self.windows for alert in alerts for name in alert.related_features)
        return list(dict.fromkeys(filter(None, [self.feature, *self.joined_features, *related])))

    def list_monitors(self) -> list[str]:
        """Return the monitors that have the problem, or that had it last. The leading alert's comes first."""
        names = self.open_alerts or {alert.monitor for alert in self.windows[-1]}
        return sorted(names, key=lambda name: (name != self.last_alert.monitor, name))

    def find_segment(self, family: Mapping[str, Evidence]) -> Segment | None:
        """Return the one segment that is responsible, as of the last window that is not accepted."""
        alerts = next((each for each in self.windows[::-1] if not each[0].accepted_reason), self.windows[-1])
        leading = alerts[0]
        if leading.segment_column is None:
            return family[leading.monitor].responsible_segments.get((leading.window_end, leading.feature))
        return leading.segment_column, leading.segment_value


def list_episodes(
    name: str, family: Mapping[str, Evidence], failed_monitors: Collection[str] = ()
) -> Iterator[Episode]:
    """Yield the episodes of each subject in order. A window without a verdict ends none.

    `family` has the evidence of the monitor `name` and of its versions.
    """
    by_subject: defaultdict[Subject, dict[datetime, list[WindowAlert]]] = defaultdict(dict)
    features: dict[Subject, str | None] = {}
    for evidence in family.values():
        for feature, alert in _attribute_alerts(evidence):
            subject = get_subject(alert.kind, feature, alert.segment_column, alert.segment_value)
            features[subject] = feature
            by_subject[subject].setdefault(alert.window_end, []).append(alert)
    ends = sorted({end for evidence in family.values() for end in evidence.windows})
    for subject, by_window in by_subject.items():
        episode, previous_pass = None, None
        for end in ends:
            if episode:
                _pass_on_alerts(episode, end, name, family, failed_monitors)
                _remove_ended_alerts(episode, end, family)
            if alerts := sorted(by_window.get(end, []), key=rank_alert):
                episode = episode or Episode(subject, features[subject], previous_pass)
                episode.windows.append(alerts)
                episode.resolution = None
                for monitor in {alert.monitor for alert in alerts}:
                    episode.open_alerts[monitor] = [alert for alert in alerts if alert.monitor == monitor]
            elif not episode or not episode.open_alerts:
                previous_pass = end
                if episode:
                    episode.next_pass = end
                    yield episode
                episode = None
        if episode:
            episode.resolution = None
            yield episode


def _pass_on_alerts(
    episode: Episode,
    end: datetime,
    name: str,
    family: Mapping[str, Evidence],
    failed_monitors: Collection[str],
) -> None:
    """Move the open alerts of the versions without rows in a window to the one with the most."""
    gone = [
        monitor
        for monitor in episode.open_alerts
        if monitor != name and monitor not in failed_monitors and end not in family[monitor].windows
    ]
    if not gone:
        return
    # The monitor itself succeeds its versions only if it has lost its `version_column`.
    row_counts = {
        monitor: window.production_rows
        for monitor, evidence in family.items()
        if (window := evidence.windows.get(end)) and (monitor != name or window.total_features_checked)
    }
    for monitor in gone if row_counts else ():
        alerts = episode.open_alerts.pop(monitor)
        heir = max(row_counts, key=row_counts.__getitem__)
        if heir != name and min(family[heir].windows) < min(family[monitor].windows):
            # An older version, as after a rollback, says nothing about the fault of a newer one.
            episode.resolution = episode.resolution or "retired"
        else:
            episode.open_alerts.setdefault(heir, alerts)


def _remove_ended_alerts(episode: Episode, end: datetime, family: Mapping[str, Evidence]) -> None:
    for monitor, alerts in list(episode.open_alerts.items()):
        if not (window := family[monitor].windows.get(end)):
            continue
        resolutions = [family[monitor].find_resolution(alert, window) for alert in alerts]
        if all(resolutions):
            del episode.open_alerts[monitor]
            # A change that has become the baseline anywhere has not recovered.
            episode.resolution = next(
                each
                for each in ("new_level", "passed", "retired")
                if each in (*resolutions, episode.resolution)
            )


def _attribute_alerts(evidence: Evidence) -> Iterator[tuple[str | None, WindowAlert]]:
    """Yield each alert with its feature: for a measure its text, and for the classifier its driver."""
    last_driver = None
    for end, group in groupby(evidence.alerts, key=lambda alert: alert.window_end):
        alerts = [alert for alert in group if not alert.is_harmless]
        alerting = {alert.feature for alert in alerts}
        for alert in alerts:
            feature = alert.feature
            if alert.kind == ADVERSARIAL:
                # Two features that interact trade ranks by chance, so the last choice has priority.
                candidates = [(name not in alerting, name != last_driver) for name in evidence.drivers[end]]
                feature = evidence.drivers[end][candidates.index(min(candidates))] if candidates else None
                last_driver = feature
            elif alert.kind == RELATIONSHIP:
                feature = alert.related_features[0]
            yield feature and evidence.measured_features.get(feature, feature), alert


def rank_alert(alert: WindowAlert) -> tuple[object, ...]:
    """The worst alert leads. Among equals, the one that says most about the cause does."""
    return (
        -SEVERITY_RANKS[alert.severity],
        alert.kind == ADVERSARIAL,
        # A segment's performance alerts only where it locates the harm.
        (alert.segment_column is None) == (alert.kind == PERFORMANCE_KIND),
        alert.kind in ("drift", "volume", "performance"),
        alert.message,
        alert.monitor,
    )
