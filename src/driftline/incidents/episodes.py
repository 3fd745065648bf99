"""Groups a monitor's alerts into episodes: one subject's alerts, from one passing window to the next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

from driftline.incidents.evidence import Evidence, Segment, WindowAlert
from driftline.incidents.records import ADVERSARIAL, SEVERITY_RANKS, Subject, get_subject


@dataclass
class Episode:
    """`previous_pass` and `next_pass` are the ends of the passing windows around it, where there are any."""

    subject: Subject
    feature: str | None
    previous_pass: datetime | None
    next_pass: datetime | None = None
    # The alerts of each alerting window, the leading one first.
    windows: list[list[WindowAlert]] = field(default_factory=list)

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

    def find_segment(self, evidence: Evidence) -> Segment | None:
        """Return the one segment that is responsible, as of the last window that is not accepted."""
        alerts = next((each for each in self.windows[::-1] if not each[0].accepted_reason), self.windows[-1])
        leading = alerts[0]
        if leading.segment_column is None:
            return evidence.responsible_segments.get((leading.window_end, leading.feature))
        return leading.segment_column, leading.segment_value


def list_episodes(evidence: Evidence) -> Iterator[Episode]:
    """Yield the episodes of each subject in order. A window without a verdict ends none."""
    by_subject: defaultdict[Subject, dict[datetime, list[WindowAlert]]] = defaultdict(dict)
    features: dict[Subject, str | None] = {}
    for feature, alert in _attribute_alerts(evidence):
        subject = get_subject(alert.kind, feature, alert.segment_column, alert.segment_value)
        features[subject] = feature
        by_subject[subject].setdefault(alert.window_end, []).append(alert)
    for subject, by_window in by_subject.items():
        episode, previous_pass = None, None
        for window in evidence.windows:
            if alerts := by_window.get(window.window_end):
                episode = episode or Episode(subject, features[subject], previous_pass)
                episode.windows.append(sorted(alerts, key=_rank_alert))
            elif episode is None:
                previous_pass = window.window_end
            elif all(evidence.has_verdict(alert, window) for alert in episode.windows[-1]):
                episode.next_pass = previous_pass = window.window_end
                yield episode
                episode = None
        if episode:
            yield episode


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
            yield feature and evidence.measured_features.get(feature, feature), alert


def _rank_alert(alert: WindowAlert) -> tuple[object, ...]:
    """The worst alert leads. Among equals, the one that says most about the cause does."""
    return (
        -SEVERITY_RANKS[alert.severity],
        alert.kind == ADVERSARIAL,
        alert.segment_column is not None,
        alert.kind in ("drift", "volume", "performance"),
        alert.message,
    )
