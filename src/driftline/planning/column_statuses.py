"""Compares each column with the last run's: whether it changed in production, or can no longer be checked."""

from collections.abc import Iterator, Mapping

from driftline.config.columns import EXCLUDED, SCORED_ROLES, Column, Role
from driftline.config.durations import to_datetime
from driftline.planning.plan import ColumnStatus, Feature, Monitor

GONE = "on neither side any more"


def list_column_statuses(
    monitor: Monitor, features: list[Feature], reasons: Mapping[int, str]
) -> list[ColumnStatus]:
    """Return the rows of drift_columns. `reasons` says, by column index, why a candidate is left out."""
    by_index = {feature.column.index: feature for feature in features}
    stored_columns = {} if monitor.is_rebuild else monitor.history.columns
    newest_end = to_datetime(monitor.windows[-1].end) if monitor.windows else None
    statuses = []
    for column in _list_columns(monitor):
        feature, stored = by_index.get(column.index), stored_columns.get(column.name.lower())
        stored_type = stored.production_type if stored else None
        if stored_columns and stored_type != (column.production.type if column.production else None):
            previous_type, changed_at = stored_type, newest_end
        else:
            previous_type, changed_at = (
                (stored.previous_production_type, stored.changed_at) if stored else (None, None)
            )
        was_checked = bool(stored and stored.was_checked)
        was_watched = bool(stored and (stored.is_lost or stored.is_watched_feature))
        statuses.append(
            ColumnStatus(
                name=column.name,
                feature=feature,
                reason=column.reason or reasons.get(column.index),
                reference=column.reference,
                production=column.production,
                previous_production_type=previous_type,
                changed_at=changed_at,
                is_lost=was_checked and was_watched and not feature and not column.is_left_out_by_settings,
                was_checked=was_checked,
                is_left_out_by_settings=column.is_left_out_by_settings,
            )
        )
    return statuses


def _list_columns(monitor: Monitor) -> Iterator[Column]:
    """Yield today's columns, and the former ones that are still worth a row."""
    columns = monitor.list_columns(*SCORED_ROLES) + monitor.left_out
    yield from columns
    names = {column.name.lower() for column in columns}
    excluded = {name.lower() for name in monitor.settings.exclude}
    for key, stored in monitor.history.columns.items():
        if key in names:
            continue
        if key in excluded:
            yield Column(stored.name, Role.LEFT_OUT, None, reason=EXCLUDED, is_left_out_by_settings=True)
        elif (
            (stored.is_lost or stored.is_watched_feature)
            and monitor.settings.discovers_features
            and not monitor.is_rebuild
        ):
            yield Column(stored.name, Role.LEFT_OUT, None, reason=GONE)
