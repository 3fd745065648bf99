"""Splits a CSV file into text cells."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.csv_layout import CsvLayout, Record, detect_layout, read_records
from driftline.readers.sql import create_temporary_path, render_path, write_parquet
from driftline.readers.staging import StagedRows

# Tab, space and no-break space.
WHITESPACE = "\t \u00a0"


def stage_csv(
    connection: DuckDBPyConnection,
    path: Path,
    label: str,
    temporary_directory: Path,
    *,
    is_sheet: bool = False,
) -> StagedRows:
    """Return the data rows of a UTF-8 file as trimmed text. `is_sheet` marks a copy of a workbook's sheet."""
    layout = detect_layout(path, label, (",",)) if is_sheet else detect_layout(path, label)
    sql = None
    with suppress(duckdb.InvalidInputException):
        sql = write_parquet(connection, _select_cells(path, layout, layout.header.index), temporary_directory)
    if sql is None:
        # DuckDB rejects lines of spaces and mixed line endings, and its messages quote whole lines.
        copy = _rewrite_csv(path, label, layout, temporary_directory)
        sql = write_parquet(connection, _select_cells(copy, layout, 0), temporary_directory)

    def describe_row(row_index: int) -> str:
        with suppress(InputError):
            for record in islice(_read_data_records(path, label, layout), row_index, None):
                return f"row {record.index + 1}" if is_sheet else f"line {record.line_number}"
        return f"data row {row_index + 1}"

    return StagedRows(label, sql, describe_row, None if is_sheet else layout.delimiter, layout.warnings)


def _select_cells(path: Path, layout: CsvLayout, skip_count: int) -> str:
    """The filter must match `_read_data_records`, which maps these rows to line numbers."""
    names = {f"c{index}": name for index, name in enumerate(layout.header.cells)}
    if len(names) == 1:
        # A quoted empty cell is a missing value, and a line of spaces is not a row.
        is_data = "c0 <> '' or is_quoted_empty"
    else:
        is_filled = " or ".join(f"{column} <> ''" for column in names)
        differs_from_header = " or ".join(
            f"coalesce({column}, '') <> {DUCKDB.quote_literal(name)}" for column, name in names.items()
        )
        is_data = f"({is_filled}) and ({differs_from_header})"
    columns = [
        f"nullif(cells.{column}, '') as {DUCKDB.quote_identifier(name)}"
        for column, name in names.items()
        if name
    ]
    return f"""
        select {", ".join(columns)}
        from (
            select {", ".join(f"{_render_trim(column)} as {column}" for column in names)},
                file.c0 = '' as is_quoted_empty
            from read_csv(
                {render_path(path)}, auto_detect = false, header = true, skip = {skip_count},
                delim = {DUCKDB.quote_literal(layout.delimiter)}, quote = '"', escape = '"', comment = '',
                allow_quoted_nulls = false, hive_partitioning = false,
                columns = {dict.fromkeys(names, "text")}
            ) as file
        ) as cells
        where {is_data}"""


def _render_trim(column: str) -> str:
    """`trim` is slow, so it runs only on the cells that need it."""
    is_padded = " or ".join(
        f"{function}({column}, '{character}')"
        for function in ("prefix", "suffix")
        for character in WHITESPACE
    )
    return f"case when {is_padded} then trim({column}, '{WHITESPACE}') else {column} end"


def _read_data_records(
    path: Path, label: str, layout: CsvLayout, *, strict: bool = False
) -> Iterator[Record]:
    """Skip blank records and repetitions of the header."""
    header = layout.header
    for record in islice(read_records(path, label, layout.delimiter, strict=strict), header.index + 1, None):
        if len(header.cells) == 1:
            if record.cells:
                yield record
        elif any(record.cells) and record.cells != header.cells:
            yield record


def _rewrite_csv(path: Path, label: str, layout: CsvLayout, temporary_directory: Path) -> Path:
    """Return a copy in standard form. Raise InputError for the first record whose cell count is wrong."""
    copy = create_temporary_path(temporary_directory, "csv")
    width, named_width = len(layout.header.cells), layout.header.filled_width
    with copy.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=layout.delimiter)
        writer.writerow(layout.header.cells)
        for record in _read_data_records(path, label, layout, strict=True):
            if len(record.cells) < named_width or any(record.cells[width:]):
                raise InputError(
                    f"{label}, line {record.line_number}: the lines have different numbers of cells: "
                    f"{len(record.cells)} here, and {width} in the header on line "
                    f"{layout.header.line_number}. Correct or remove this line."
                )
            writer.writerow((record.cells + [""] * width)[:width])
    return copy
