"""Reads when each check of a monitor has alerted."""

from collections import defaultdict

from duckdb import DuckDBPyRelation

from driftline.alerts.incidents import IncidentTracker
from driftline.alerts.rules import DRIFT, TYPE_CHANGE
from driftline.config.durations import to_local_seconds
from driftline.engines.dialects import DUCKDB
from driftline.planning.plan import Monitor

# A column of `segments` and one of its values.
type SegmentLabel = tuple[str, str | None]


class StoredAlerts:
    """One monitor's stored alerts that this run keeps."""

    def __init__(self, monitor: Monitor, stored_alerts: DuckDBPyRelation) -> None:
        self.monitor = monitor
        self._kinds: defaultdict[tuple[object, ...], dict[int, frozenset[str]]] = defaultdict(dict)
        content_names = {feature.name for feature in monitor.content_features}
        rows = stored_alerts.filter(
            f"monitor = {DUCKDB.quote_literal(monitor.name)} "
            "and (severity <> 'info' or accepted_reason is not null) "
            f"and kind <> '{TYPE_CHANGE.kind}'"
        )
        for feature, column, value, kind, end in rows.select(
            "feature, segment_column, segment_value, kind, window_end"
        ).fetchall():
            has_own_check = feature is None or (feature in content_names and kind == DRIFT.kind)
            key = (feature, (column, value) if column else None, kind if has_own_check else None)
            kinds, seconds = self._kinds[key], to_local_seconds(end)
            kinds[seconds] = kinds.get(seconds, frozenset()) | {kind}

    def track_column(self, name: str, segment: SegmentLabel | None = None) -> IncidentTracker:
        """Return the tracker of a column's values. A segment also counts the alerts of the whole column."""
        tracker = IncidentTracker(self.monitor, self._kinds[name, segment, None])
        for key in [(name, None, None), (None, segment, "no_data")] if segment else []:
            tracker.include_alerts(IncidentTracker(self.monitor, self._kinds[key]))
        return tracker

    def track_classifier(self, feature_name: str | None) -> IncidentTracker:
        """Return the tracker of a feature's content, or with None that of adversarial validation."""
        return IncidentTracker(
            self.monitor, self._kinds[feature_name, None, DRIFT.kind if feature_name else "adversarial"]
        )
