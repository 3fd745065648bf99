"""Rewrites one monitor's rows in the stored reports. The old values reach no log."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from driftline.findings.alerts import Alert, parse_alert, serialize_alert
from driftline.messages.alerts import AlertText
from driftline.messages.stored_text import split_message
from driftline.runtime.monitor_names import render_is_own
from driftline.runtime.project import Model
from driftline.runtime.reports import ReportTables

# The tables whose rows are alerts.
ALERT_TABLES = ("drift_alerts", "drift_latest_alerts", "drift_incidents")

# Takes a row's segment value, its alert if it has details, and its stored text. Returns the last two anew.
type AlertRewrite = Callable[[str, Alert | None, AlertText], tuple[Alert | None, AlertText]]


class HistoryEditor:
    """The rows of `monitor` and of its versions. A table that does not exist has none."""

    def __init__(self, reports: ReportTables, monitor: str, configured_names: Collection[str]) -> None:
        self.engine, self.monitor = reports.engine, monitor
        self.is_own = render_is_own(reports.dialect, "monitor", monitor, configured_names)
        self.models = {
            name: model for name, model in reports.models.items() if name in reports.existing_names
        }
        self._summary = reports.models["drift_summary"]

    def include_table(self, name: str) -> None:
        """Add a table that is beside the reports and is no model, if it exists."""
        table = self._summary.table.rename(name)
        if self.engine.has_table(table):
            types = {column.name: column.type for column in self.engine.describe(f"select * from {table}")}
            self.models[name] = Model(name, table, frozenset(), types)

    def list_tables(self, column: str) -> list[str]:
        """Return the tables that have `column`."""
        return [name for name, model in self.models.items() if column in model.column_types]

    def list_values(self, table: str, column: str, condition: str = "true") -> list[str]:
        """Return the distinct values of a text column, without NULL."""
        return [
            row[0] for row in self._fetch_distinct(table, column, f"{condition} and {column} is not null")
        ]

    def rewrite_rows(self, table: str, condition: str, values: Mapping[str, str], join: str = "") -> None:
        """Set columns to the expressions in `values`. `join` must match each row that meets `condition`."""
        if not (model := self.models.get(table)):
            return
        condition = f"{self.is_own} and {condition}"
        columns = model.render_columns(self.engine.dialect, values, "source")
        select = f"select {columns} from {model.table} as source {join} where {condition}"
        self.engine.rewrite_rows(model.table, list(model.column_types), select, condition)

    def replace_values(
        self, table: str, column: str, replacements: Mapping[str, str], condition: str = "true"
    ) -> None:
        """Replace each value of a text column that is a key of `replacements`."""
        if replacements:
            rows = self._render_rows(replacements.items())
            join = f"left join {rows} as changes (old_value, new_value) on old_value = {column}"
            self.rewrite_rows(table, condition, {column: f"coalesce(new_value, {column})"}, join)

    def rewrite_alerts(self, table: str, condition: str, rewrite: AlertRewrite) -> None:
        """Replace the message and the details of the rows that meet `condition`."""
        keys = "coalesce(segment_value, '')", "message", "coalesce(details, '')"
        columns = f"{keys[0]} as segment_key, message, {keys[2]} as details_key, recommendation"
        replacements = {}
        for value, message, details, recommendation in self._fetch_distinct(table, columns, condition):
            stored_text = AlertText(*split_message(message, recommendation))
            alert, text = rewrite(value, parse_alert(details) if details else None, stored_text)
            new_message = text.finding if table == "drift_incidents" else text.message
            replacements[value, message, details] = new_message, serialize_alert(alert) if alert else ""
        if not replacements:
            return
        join = f"""inner join {self._render_rows((*key, *new) for key, new in replacements.items())}
            as rewrites (old_value, old_message, old_details, new_message, new_details)
            on old_value = {keys[0]} and old_message = {keys[1]} and old_details = {keys[2]}"""
        values = {"message": "new_message", "details": "nullif(new_details, '')"}
        self.rewrite_rows(table, condition, values, join)

    def _fetch_distinct(self, table: str, columns: str, condition: str) -> list[Any]:
        if not (model := self.models.get(table)):
            return []
        return self.engine.fetch_values(
            f"select distinct {columns} from {model.table} where {self.is_own} and {condition}"
        )

    def _render_rows(self, rows: Iterable[Sequence[str]]) -> str:
        literals = "), (".join(", ".join(map(self.engine.dialect.quote_literal, row)) for row in rows)
        return f"(values ({self.engine.hide_sql(literals)}))"
