"""The checks on a column's presence and type."""

from collections.abc import Iterator
from dataclasses import replace

from driftline.alerts import rules
from driftline.config.durations import to_datetime
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.findings.details import LostFeature, MissingColumn, NewColumn, TypeChange
from driftline.planning.plan import ColumnStatus, Window


def check_schema(status: ColumnStatus, window: Window) -> Iterator[Alert | Check]:
    """Yield a column's check, its alerts, and a record if its distribution is not checked."""
    name, feature = status.name, status.feature
    if status.is_lost:
        yield Alert(rules.NOT_CHECKED.kind, "critical", LostFeature(str(status.reason)), name)
    if feature and feature.column.measure:
        return
    if status.is_checked and not feature and not status.is_left_out_by_settings:
        yield Check(CheckName.DRIFT, name, reason=Reason.LEFT_OUT)
    if feature or status.is_checked:
        yield Check(CheckName.SCHEMA, name, reason=None if status.production else Reason.MISSING_COLUMN)
    if not status.production:
        # A feature's alert is part of its verdict.
        if not feature and status.is_checked and status.previous_production_type:
            yield rules.MISSING_COLUMN.create_alert(name, MissingColumn(was_in_production=True))
    elif status.changed_at == to_datetime(window.end):
        if status.previous_production_type is None:
            yield Alert("new_column", "info", NewColumn(), name)
            return
        change = TypeChange(status.previous_production_type, status.production.type)
        alert = rules.TYPE_CHANGE.create_alert(name, change)
        yield alert if feature or status.is_checked else replace(alert, severity="info")
