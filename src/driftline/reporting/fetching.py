"""Fetches rows of the report tables, whichever release wrote them."""

from datetime import datetime

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.messages.stored_text import remove_table_references
from driftline.reporting.monitor_report import Row

# The columns that reports read and an earlier release did not write.
ADDED_COLUMNS = {
    "drift_summary": ("model_version",),
    "drift_latest": ("model_version",),
    "drift_features": (
        "is_rebuild",
        "measure_of",
        *(f"{side}_{name}" for side in ("reference", "production") for name in ("mean", "std", "median")),
    ),
    "drift_alerts": ("recommendation", "accepted_reason", "details"),
    "drift_latest_alerts": ("recommendation", "accepted_reason", "details"),
    "drift_performance": ("is_worse", "is_provisional", "label_coverage", "evidence", "is_extrapolated"),
    "drift_incidents": ("details", "affected_monitors", "affected_features"),
    "drift_columns": ("is_masked",),
}
MESSAGE_COLUMNS = ("message", "note", "recommendation")

SEVERITY_RANK = "list_position(['critical', 'warning', 'info'], severity)"


def fetch_rows(connection: DuckDBPyConnection, query: str) -> list[Row]:
    """Return the result of `query` as dictionaries."""
    result = connection.execute(query)
    names = [column[0] for column in result.description]
    return rewrite_messages([dict(zip(names, row, strict=True)) for row in result.fetchall()])


def rewrite_messages(rows: list[Row]) -> list[Row]:
    """Return `rows` with no reference to a report table in their messages. A report's reader has no SQL."""
    return [
        row | {column: _rewrite_message(row[column]) for column in MESSAGE_COLUMNS if row.get(column)}
        for row in rows
    ]


def _rewrite_message(message: str) -> str:
    # The reference may be the first sentence, which the function expects to follow a space.
    return remove_table_references(f" {message}").removeprefix(" ")


def render_table(table: str, *monitors: str) -> str:
    """Return a FROM item with the rows of `monitors` in `table`, and NULL in the columns that it lacks."""
    rows = f"from {table} where monitor in ({', '.join(map(DUCKDB.quote_literal, monitors))})"
    if columns := ", ".join(f"null as {name}" for name in ADDED_COLUMNS.get(table, ())):
        rows += f" union all by name select {columns} where false"
    return f"({rows}) as {table}"


def render_time(value: datetime | None) -> str:
    """Return a timestamp literal, or NULL."""
    return "null" if value is None else DUCKDB.render_timestamp(value)


def render_has_ended(until: datetime | None) -> str:
    """Return a condition that holds for the windows that had ended by `until`, or for all."""
    return "true" if until is None else f"window_end <= {render_time(until)}"
