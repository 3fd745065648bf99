"""Reads drift_incidents, and keeps drift_notifications: the record of what each destination was told."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

from driftline.engines.base import Engine, Table
from driftline.errors import InputError
from driftline.incidents.records import Incident
from driftline.notifications.events import Event, EventType, RecordedEvent

# The table is no dbt model, because only `driftline notify` writes it. It may only gain columns.
NOTIFICATION_COLUMN_TYPES = {
    "destination": "text",
    "sequence_number": "bigint",
    "incident_id": "text",
    "monitor": "text",
    "event": "text",
    "severity": "text",
    "sent_at": "timestamp",
    "target": "text",
}


def read_incidents(engine: Engine, table: object, condition: str = "true") -> list[Incident]:
    """Return the rows of drift_incidents for which `condition` holds."""
    # An earlier release's table lacks the last columns until the next run.
    stored = _list_columns(engine, table)
    columns = ", ".join(field.name for field in fields(Incident) if field.name in stored)
    rows: list[Any] = engine.fetch_values(f"select {columns} from {table} where {condition}")
    return [Incident(*row) for row in rows]


def _list_columns(engine: Engine, table: object) -> set[str]:
    return {column.name for column in engine.describe(f"select * from {table}")}


class NotificationStore:
    """The tables beside `report`. Creating one raises InputError if no run has stored incidents."""

    def __init__(self, engine: Engine, report: Table) -> None:
        self.engine, self.table = engine, report.rename("drift_notifications")
        self._existing_tables = {table.name for table in engine.list_tables(report)}
        if not {"drift_incidents", "drift_runs"} <= self._existing_tables:
            raise InputError(
                f"Schema {report.schema} has no drift_incidents from a complete run. Run `dbt build` first."
            )

    def read_incidents(self) -> list[Incident]:
        """Return every incident, worst first."""
        incidents = read_incidents(self.engine, self.table.rename("drift_incidents"))
        return sorted(incidents, key=lambda incident: incident.sort_key)

    def read_last_runs(self) -> dict[str, datetime]:
        """Return the start of each monitor's last run, in UTC."""
        runs = self.table.rename("drift_runs")
        rows: list[Any] = self.engine.fetch_values(
            f"select monitor, max(computed_at) as computed_at from {runs} group by monitor"
        )
        return dict(rows)

    def read_histories(self, destination: str) -> dict[str | None, list[RecordedEvent]]:
        """Return a destination's events by target, oldest first.

        A target shares the history under None until it takes a message that another target does not.
        """
        histories: dict[str | None, list[RecordedEvent]] = {None: []}
        if self.table.name not in self._existing_tables:
            return histories
        # A dry run does not add the column to an earlier release's table.
        has_targets = "target" in _list_columns(self.engine, self.table)
        expression = "target" if has_targets else self.engine.dialect.render_cast("null", "text")
        rows: list[Any] = self.engine.fetch_values(
            f"select {expression} as target, incident_id, event, severity "
            f"{self._render_source(destination)} order by sequence_number"
        )
        for target, incident_id, event, severity in rows:
            if target not in histories:
                histories[target] = histories[None].copy()
            histories[target].append(RecordedEvent(incident_id, EventType(event), severity))
        return histories

    def prepare_table(self) -> None:
        """Create drift_notifications, or add its missing columns. Another call may just have done so."""
        if not self.engine.has_table(self.table):
            self.engine.create_table(self.table, NOTIFICATION_COLUMN_TYPES)
        stored = _list_columns(self.engine, self.table)
        missing = {name: each for name, each in NOTIFICATION_COLUMN_TYPES.items() if name not in stored}
        self.engine.add_columns(self.table, missing)
        self._existing_tables.add(self.table.name)

    def record_events(
        self,
        destination: str,
        targets: Collection[str | None],
        events: Sequence[Event],
        is_first_call: bool = False,
    ) -> None:
        """Append events to the history of each target. A first call also leaves a row without an incident."""
        now = datetime.now(UTC).replace(tzinfo=None)
        rows: list[tuple[object, ...]] = [
            (None, None, EventType.SUBSCRIBED, None, None, None)
        ] * is_first_call
        for target in targets:
            for event in events:
                incident, sent_at = event.incident, None if event.type.is_silent else now
                rows.append(
                    (incident.incident_id, incident.monitor, event.type, incident.severity, sent_at, target)
                )
        if rows:
            last: list[Any] = self.engine.fetch_values(
                f"select coalesce(max(sequence_number), 0) as last_number {self._render_source(destination)}"
            )
            numbered = enumerate(rows, last[0][0] + 1)
            select = self._select_rows([(destination, number, *row) for number, row in numbered])
            self.engine.replace_rows(self.table, list(NOTIFICATION_COLUMN_TYPES), select, "false")

    def _render_source(self, destination: str) -> str:
        return f"from {self.table} where destination = {self.engine.dialect.quote_literal(destination)}"

    def _select_rows(self, rows: list[tuple[object, ...]]) -> str:
        dialect = self.engine.dialect
        literals = (
            ", ".join("null" if each is None else dialect.quote_literal(each) for each in row) for row in rows
        )
        casts = (
            f"{dialect.render_cast(name, type_name)} as {name}"
            for name, type_name in NOTIFICATION_COLUMN_TYPES.items()
        )
        return (
            f"select {', '.join(casts)} from (values ({'), ('.join(literals)})) "
            f"as new_rows({', '.join(NOTIFICATION_COLUMN_TYPES)})"
        )
