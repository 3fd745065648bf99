"""Rows that are parsed but whose text columns are not typed yet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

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


class Typing(Enum):
    """How far an input's text columns are known to be text."""

    # CSV, JSON and Excel, whose cells are all staged as text.
    NONE = auto()
    # A data frame, which often holds dates and formatted numbers as text.
    FRAME = auto()
    # SQLite, which types each value.
    PER_VALUE = auto()
    # Parquet and DuckDB, whose columns keep their types.
    FIXED = auto()


@dataclass(frozen=True)
class StagedInput:
    """One side's rows: the union of `parts`, with their columns matched by name."""

    label: str
    parts: tuple[StagedRows, ...]
    typing: Typing
    categorical_names: frozenset[str] = frozenset()
    """The text columns that a data frame marks as categorical."""

    @classmethod
    def from_sql(cls, label: str, sql: str, typing: Typing, categorical_names: Iterable[str] = ()) -> Self:
        """Return an input of one part."""
        return cls(label, (StagedRows(label, sql),), typing, frozenset(categorical_names))

    @property
    def sql(self) -> str:
        """An expression that can follow FROM."""
        union = " union all by name ".join(f"from {part.sql}" for part in self.parts)
        return self.parts[0].sql if len(self.parts) == 1 else f"({union})"

    @property
    def delimiter(self) -> str | None:
        """The cell separator, if the rows come from CSV files."""
        return self.parts[0].delimiter


def locate_cell(connection: DuckDBPyConnection, parts: Sequence[StagedRows], column: str, value: str) -> str:
    """Return the file and position of the first cell of `column` that equals `value`."""
    for part in parts:
        if column.lower() in map(str.lower, get_column_types(connection, part.sql)):
            rows = connection.execute(
                f"select row_index from (select row_number() over () - 1 as row_index,"
                f" {DUCKDB.quote_identifier(column)}::text as cell from {part.sql})"
                f" where cell = {DUCKDB.quote_literal(value)} limit 1"
            ).fetchall()
            if rows:
                return f"{part.label}, {part.describe_row(rows[0][0])}"
    return parts[0].label
