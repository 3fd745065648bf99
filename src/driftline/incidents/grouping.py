"""Joins the episodes of one change: across short gaps, and across features that have one cause."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from driftline.incidents.episodes import Episode, rank_alert
from driftline.incidents.evidence import WindowAlert
from driftline.incidents.records import Subject, get_subject

# A marginal alert that returns within this many window lengths continues its incident.
MAX_GAP_WINDOWS = 3


def group_episodes(episodes: Iterable[Episode], newest_end: datetime) -> list[Episode]:
    """Return one episode for each incident, oldest first. Each subject's `episodes` are in order."""
    by_subject: defaultdict[Subject, list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_subject[episode.subject].append(episode)
    bridged = [each for listed in by_subject.values() for each in _bridge_gaps(listed, newest_end)]
    indexes = {
        (episode.subject, alerts[0].window_end): index
        for index, episode in enumerate(bridged)
        for alerts in episode.windows
    }
    groups = {index: frozenset([index]) for index in range(len(bridged))}
    for index, episode in enumerate(bridged):
        for alert in (alert for alerts in episode.windows for alert in alerts):
            for name in alert.related_features:
                other = indexes.get((get_subject(alert.kind, name), alert.window_end), index)
                groups |= dict.fromkeys(group := groups[index] | groups[other], group)
    joined = (
        _join_episodes([bridged[index] for index in sorted(group)])
        for group in dict.fromkeys(groups.values())
    )
    return sorted(joined, key=lambda episode: episode.first_alert.window_end)


def _bridge_gaps(episodes: list[Episode], newest_end: datetime) -> Iterator[Episode]:
    """Yield one subject's episodes. One that has returned stays open until it can no longer return."""
    current, has_returned = episodes[0], False
    for episode in episodes[1:]:
        if episode.first_alert.is_marginal and _may_return(current, episode.first_alert.window_start):
            current = replace(
                episode, previous_pass=current.previous_pass, windows=current.windows + episode.windows
            )
            has_returned = True
        else:
            yield current
            current, has_returned = episode, False
    is_hovering = has_returned and current.next_pass and _may_return(current, newest_end)
    yield replace(current, next_pass=None, resolution=None) if is_hovering else current


def _may_return(episode: Episode, moment: datetime) -> bool:
    last = episode.last_alert
    max_gap = MAX_GAP_WINDOWS * (last.window_end - last.window_start)
    return last.is_marginal and episode.resolution != "retired" and moment - last.window_end < max_gap


def _join_episodes(episodes: list[Episode]) -> Episode:
    """Return the episode of a cause. Its last alerts are those of the episodes that end last."""
    if len(episodes) == 1:
        return episodes[0]
    by_end: defaultdict[datetime, list[WindowAlert]] = defaultdict(list)
    for alerts in (alerts for episode in episodes for alerts in episode.windows):
        by_end[alerts[0].window_end] += alerts
    last_pass = max(episode.next_pass or datetime.max for episode in episodes)
    lasting = [episode for episode in episodes if (episode.next_pass or datetime.max) == last_pass]
    lasting.sort(key=lambda episode: rank_alert(episode.last_alert))
    open_alerts: defaultdict[str, list[WindowAlert]] = defaultdict(list)
    for episode in lasting:
        for monitor, alerts in episode.open_alerts.items():
            open_alerts[monitor] += alerts
    windows = [sorted(by_end[end], key=rank_alert) for end in sorted(by_end)]
    windows[-1] = [alert for episode in lasting for alert in episode.windows[-1]]
    return replace(
        lasting[0],
        previous_pass=min(episodes, key=lambda episode: episode.first_alert.window_end).previous_pass,
        open_alerts=open_alerts,
        windows=windows,
        joined_features=sorted({episode.feature for episode in episodes if episode.feature}),
    )
