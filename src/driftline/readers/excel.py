"""Splits a sheet of a workbook into text cells."""

import csv
from pathlib import Path

import fastexcel
from duckdb import DuckDBPyConnection

from driftline.errors import InputError
from driftline.readers.csv_files import stage_csv
from driftline.readers.paths import choose_table
from driftline.readers.sql import create_temporary_path
from driftline.readers.staging import StagedRows


def stage_sheet(
    connection: DuckDBPyConnection, path: Path, label: str, sheet_name: str, temporary_directory: Path
) -> StagedRows:
    """Return the data rows of the named sheet, or of the only sheet that holds a table."""
    try:
        workbook = fastexcel.read_excel(path)
        names = workbook.sheet_names if sheet_name else _list_data_sheets(workbook)
        name = choose_table(label, sheet_name, names, "sheet")
        texts = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_arrow()
        numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_arrow()
    except fastexcel.FastExcelError:
        raise InputError(f"{label}: the file is not a workbook, or it is damaged or encrypted.") from None
    columns = [
        map(_format_cell, text_column.to_pylist(), number_column.to_pylist(), strict=True)
        for text_column, number_column in zip(texts.columns, numbers.columns, strict=True)
    ]
    copy = create_temporary_path(temporary_directory, "csv")
    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip(*columns, strict=True))
    return stage_csv(connection, copy, label, temporary_directory, is_sheet=True)


def _list_data_sheets(workbook: fastexcel.ExcelReader) -> list[str]:
    """Omit hidden and empty sheets, and sheets of one column (notes) beside a wider one."""
    if len(workbook.sheet_names) == 1:
        return workbook.sheet_names
    sheets = (workbook.load_sheet(name, header_row=None, dtypes="string") for name in workbook.sheet_names)
    widths = {sheet.name: sheet.width for sheet in sheets if sheet.visible == "visible" and sheet.width}
    return [name for name, width in widths.items() if width > 1] or list(widths)


def _format_cell(text: str | None, number: float | None) -> str | None:
    """fastexcel rounds a number to nine decimals when it converts it to text."""
    if text is None or number is None or text in ("true", "false") or float(text) == number:
        return text
    return repr(number)
