"""Removes a last row of totals."""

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
    if not (_has_total_label(connection, body, last_row) or _holds_sums(connection, body, last_row)):
        return rows
    warn(f"{rows.label}, {rows.describe_row(row_count - 1)}: this row holds totals, so it is ignored.")
    return replace(rows, sql=body)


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
