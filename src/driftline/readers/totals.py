"""Removes a last row of totals, and reports a footer and other rows that are labelled as totals."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.readers.sql import get_column_types
from driftline.readers.staging import StagedRows

TOTAL_LABEL = re.compile(r"(?i)((grand|sub) ?)?(total[es]?|totaal|sum|summe|somme|suma|gesamt(summe)?) ?:?")
# With fewer rows, a value equals the sum of the others by chance too often.
MIN_SUMMED_ROW_COUNT = 3
# A label is sought only in the leading columns, because a search of all cells is slow.
LABEL_COLUMN_COUNT = 2
# With fewer columns, a row that has only its first cell is ordinary data too often.
MIN_FOOTER_COLUMN_COUNT = 3


def remove_totals_row(
    connection: DuckDBPyConnection, rows: StagedRows, warn: Callable[[str], None]
) -> StagedRows:
    """Return `rows` without the last row if it has a label such as `Total`, or holds only column sums."""
    [(row_count,)] = connection.execute(f"select count(*) from {rows.sql}").fetchall()
    if row_count < 2:
        return rows
    [cells] = connection.execute(f"from {rows.sql} offset {row_count - 1}").fetchall()
    last_row = dict(
        zip(map(DUCKDB.quote_identifier, get_column_types(connection, rows.sql)), cells, strict=True)
    )
    body = f"(from {rows.sql} limit {row_count - 1})"
    if _has_total_label(connection, body, last_row) or _holds_sums(connection, body, last_row):
        warn(f"{rows.label}, {rows.describe_row(row_count - 1)}: this row holds totals, so it is ignored.")
        rows = replace(rows, sql=body)
    elif len(cells) >= MIN_FOOTER_COLUMN_COUNT and not any(cells[1:]):
        warn(
            f"{rows.label}, {rows.describe_row(row_count - 1)}: the last row has only its first cell, and is "
            "read as data. Remove it if it is a footer."
        )
    if (row_index := _find_total_label(connection, rows.sql, list(last_row))) is not None:
        warn(
            f"{rows.label}, {rows.describe_row(row_index)}: this row is labelled as a total, which may "
            "also be a category, so it is read as data. Remove such rows if they summarize others."
        )
    return rows


def _find_total_label(connection: DuckDBPyConnection, sql: str, columns: list[str]) -> int | None:
    """Return the index of the first row that has a label such as `Subtotal`."""
    pattern = DUCKDB.quote_literal(TOTAL_LABEL.pattern)
    has_label = " or ".join(
        f"regexp_full_match({column}, {pattern})" for column in columns[:LABEL_COLUMN_COUNT]
    )
    row = connection.execute(
        f"select row_index from (select row_number() over () - 1 as row_index, {has_label} as has_label"
        f" from {sql}) where has_label limit 1"
    ).fetchone()
    return int(row[0]) if row else None


def _has_total_label(connection: DuckDBPyConnection, body: str, last_row: dict[str, str | None]) -> bool:
    """A label that other rows of its column also hold is a category."""
    return any(
        not connection.execute(
            f"select 1 from {body} where {column} = {DUCKDB.quote_literal(cell)} limit 1"
        ).fetchall()
        for column, cell in last_row.items()
        if cell and TOTAL_LABEL.fullmatch(cell)
    )


def _holds_sums(connection: DuckDBPyConnection, body: str, last_row: dict[str, str | None]) -> bool:
    numbers = {
        column: float(cell.replace(",", "."))
        for column, cell in last_row.items()
        if cell and re.fullmatch(r"-?\d+([.,]\d+)?", cell)
    }
    has_empty_cell = None in last_row.values()
    if len(numbers) < (1 if has_empty_cell else 2):
        return False
    for column, number in numbers.items():
        [(total, nonzero_count)] = connection.execute(
            f"select sum(cell), count_if(cell <> 0)"
            f" from (select try_cast(replace({column}, ',', '.') as double) as cell from {body})"
        ).fetchall()
        if (nonzero_count or 0) < MIN_SUMMED_ROW_COUNT or not math.isclose(total, number, rel_tol=1e-6):
            return False
    return True
