"""Reads when each check has alerted, and shares that among a monitor's versions."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from duckdb import DuckDBPyRelation

from driftline.alerts.rules import DRIFT, TYPE_CHANGE
from driftline.alerts.tracker import AlertTracker
from driftline.config.durations import to_local_seconds
from driftline.findings.alerts import Alert, parse_alert
from driftline.findings.details import Unrecorded
from driftline.incidents.evidence import Segment
from driftline.planning.plan import Monitor
from driftline.planning.volume import get_range_mask
from driftline.runtime.monitor_names import name_version

# A feature or None, and a segment or None.
type Location = tuple[str | None, Segment | None]
# Alerts by the end of their window.
type WindowAlerts = dict[int, list[Alert]]


class StoredAlerts:
    """The stored alerts that this run keeps. One object serves all monitors of a step, in their order."""

    def __init__(self, stored_alerts: DuckDBPyRelation) -> None:
        self._stored: defaultdict[Location, defaultdict[str, WindowAlerts]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._trackers: defaultdict[tuple[str, Location], list[AlertTracker]] = defaultdict(list)
        rows = stored_alerts.filter(
            f"(severity <> 'info' or accepted_reason is not null) and kind <> '{TYPE_CHANGE.kind}'"
        ).select(
            """monitor, window_end, feature, segment_column, segment_value, kind, severity, details,
            accepted_reason, coalesce(requires_recovery, false)"""
        )
        for (
            monitor,
            end,
            feature,
            column,
            value,
            kind,
            severity,
            text,
            reason,
            requires_recovery,
        ) in rows.fetchall():
            alert = parse_alert(text, severity) if text else Alert(kind, severity, Unrecorded(), feature)
            alert = replace(
                alert,
                segment_column=None,
                segment_value=None,
                accepted_reason=reason,
                requires_recovery=requires_recovery,
            )
            by_end = self._stored[feature, (column, value) if column else None][monitor]
            by_end.setdefault(to_local_seconds(end), []).append(alert)

    def track_column(
        self,
        monitor: Monitor,
        name: str,
        segment: Segment | None = None,
        first_bucket: int | None = None,
    ) -> AlertTracker:
        """Return the tracker of a column's values. A segment also counts the windows that it was empty in."""
        is_content = any(feature.name == name for feature in monitor.content_features)
        tracker = self._create_tracker(
            monitor, (name, segment), lambda kind: not (is_content and kind == DRIFT.kind), first_bucket
        )
        if segment:
            tracker.include_alerts(self.track_kind(monitor, "no_data", segment=segment))
        return tracker

    def track_kind(
        self, monitor: Monitor, kind: str, feature: str | None = None, segment: Segment | None = None
    ) -> AlertTracker:
        """Return the tracker of a check with one kind of alert, such as a classifier's."""
        return self._create_tracker(monitor, (feature, segment), kind.__eq__, None)

    def _create_tracker(
        self,
        monitor: Monitor,
        location: Location,
        is_tracked: Callable[[str], bool],
        first_bucket: int | None,
    ) -> AlertTracker:
        stored, trackers = self._stored[location], self._trackers[monitor.configured_name, location]
        sources = [stored[monitor.name]]
        if monitor.inherited_buckets:
            # The alerts on the rows that a version inherits keep them out of its baseline too.
            volume, prefix = monitor.volume, name_version(monitor.configured_name, "")
            ends = set(volume.ends[get_range_mask(volume.last_buckets, monitor.inherited_buckets)].tolist())
            others = [each for name, each in stored.items() if name.startswith(prefix)]
            sources += [
                {end: alerts for end, alerts in each.items() if end in ends}
                for each in others + [tracker.alerts for tracker in trackers]
            ]
        alerts = {
            end: tracked
            for source in sources
            for end, listed in source.items()
            if (tracked := [alert for alert in listed if is_tracked(alert.kind)])
        }
        tracker = AlertTracker(monitor, alerts, first_bucket)
        if monitor.version and monitor.is_rolling:
            trackers.append(tracker)
        return tracker
