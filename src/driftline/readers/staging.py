"""Rows that are parsed but whose text columns are not typed yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.readers.sql import get_column_types


@dataclass(frozen=True)
class StagedRows:
    """The rows of one file or frame, in their original order."""

    label: str
    """The name of the file or frame in messages."""

    sql: str

    describe_row: Callable[[int], str] = lambda row_index: f"row {row_index + 1}"
    """Converts an index of a row of `sql` to its position in the original, such as `line 7`."""

    delimiter: str | None = None
    """The cell separator, if the rows come from a CSV file."""

    warnings: tuple[str, ...] = ()
    """What parsing left out."""


def locate_cell(connection: DuckDBPyConnection, parts: Sequence[StagedRows], column: str, value: str) -> str:
    """Return the file and position of the first cell of `column` that equals `value`."""
    for part in parts:
        if column.lower() in map(str.lower, get_column_types(connection, part.sql)):
            row = connection.execute(
                f"select row_index from (select row_number() over () - 1 as row_index,"
                f" {DUCKDB.quote_identifier(column)}::text as cell from {part.sql})"
                f" where cell = {DUCKDB.quote_literal(value)} limit 1"
            ).fetchone()
            if row:
                return f"{part.label}, {part.describe_row(row[0])}"
    return parts[0].label
