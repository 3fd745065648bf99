"""Excel workbooks."""

from datetime import datetime

import pytest
import xlsxwriter

from driftline.errors import InputError


@pytest.fixture
def write_workbook(tmp_path):
    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "d mmm yyyy"}) as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 1, row)

    return write


def test_cell_types_are_preserved(read_path, write_workbook):
    rows = [(1, 1.234e-12, "007", True, datetime(2024, 3, 1, 10, 5)), (2, 1 / 3, "12", False, None)]
    write_workbook(Data=[list("abcde"), *rows])
    assert read_path("book.xlsx").rows == rows


def test_title_and_totals_are_ignored(read_path, write_workbook):
    write_workbook(Data=[[], ["Sales"], [], ["name", "x"], ["a\nb", 1], ["c", 2], ["Total", 3]])
    result = read_path("book.xlsx")
    assert result.rows == [("a\nb", 1), ("c", 2)]
    assert "book.xlsx, row 7" in result.warnings[0]


def test_sheet_of_notes_is_ignored(read_path, write_workbook):
    write_workbook(Notes=[["Exported on Monday"], ["by Sales"]], Data=[["x", "y"], [1, 2]])
    assert read_path("book.xlsx").rows == [(1, 2)]


def test_empty_sheet_is_ignored(read_path, write_workbook):
    write_workbook(Empty=[], Data=[["x"], [1]])
    assert read_path("book.xlsx").values == [1]


def test_sheet_is_chosen_by_name(read_path, write_workbook):
    write_workbook(Train=[["x"], [1]], Test=[["x"], [2]])
    assert read_path("book.xlsx:test").values == [2]


def test_several_sheets_need_a_name(read_path, write_workbook):
    write_workbook(Train=[["x"], [1]], Test=[["x"], [2]])
    with pytest.raises(InputError, match=r"Name a sheet, as in book\.xlsx:Train\. It has: Train, Test\."):
        read_path("book.xlsx")
