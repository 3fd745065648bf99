"""Numbers and dates that are written as text."""

from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftline.errors import InputError


def format_column(*cells):
    return "x,y\n" + "".join(f'"{cell}",a\n' for cell in cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$5", "$1,200.50", "-$3", "($4.25)", "7"], [5, 1200.5, -3, -4.25, 7]),
        (["5,50 €", "1.200,00\u00a0€"], [5.5, 1200]),
        (["USD 5", "6 USD"], [5, 6]),
        (["5%", "12.5 %", "-1%"], [5, 12.5, -1]),
        (["1 200", "1\u202f300,5", "1'400"], [1200, 1300.5, 1400]),
        (["\u22125", "6-", "+7"], [-5, -6, 7]),
        (["1.5", "NaN", "inf"], [1.5, None, float("inf")]),
    ],
)
def test_formatted_numbers(read_text, cells, expected):
    assert read_text(format_column(*cells)).values == expected


def test_stray_word_is_kept_among_normalized_numbers(read_text):
    result = read_text(format_column("1.200,5", "2,5 €", "NA", "-", "Ada, L."))
    assert result.values == ["1200.5", "2.5", None, None, "Ada, L."]
    assert result.source.numeric_text_columns == {"x"}


def test_stray_word_warning_names_the_line_and_not_the_word(read_text):
    assert read_text("x\n1\n2\noops\n").warnings == [
        'data.csv, line 4: column "x" holds numbers, but this cell is unreadable (1 in all).'
    ]


def test_frequent_word_among_many_numbers_is_stray(read_text):
    assert read_text(format_column(*range(50), *["unknown"] * 20)).source.numeric_text_columns == {"x"}


@pytest.mark.parametrize("cells", [["$5", "$6", "€7"], ["0.05", "0.06", "7%"]])
def test_minority_unit_is_unreadable(read_text, cells):
    result = read_text(format_column(*cells))
    assert result.values[-1] == cells[-1]
    assert result.source.numeric_text_columns == {"x"}


@pytest.mark.parametrize(
    "cells",
    [["0", "1", "2", "3+"] * 10, ["0"] * 90 + ["a", "b", "c"], ["01234", "12345", "23456", "unknown"]],
    ids=["open_ended", "mostly_zero", "postal_codes"],
)
def test_categories_with_digits_stay_text(read_text, cells):
    result = read_text(format_column(*cells))
    assert result.values == cells
    assert not result.source.numeric_text_columns


def test_numbers_with_units_give_a_warning(read_text):
    [warning] = read_text(format_column("5 kg", "6 kg")).warnings
    assert 'line 2: column "x" looks numeric but is read as text' in warning


def test_long_ambiguous_number_is_not_quoted(read_text):
    with pytest.raises(InputError, match="decimal mark") as error:
        read_text(format_column("1.5", "2.5", "123456789,5"))
    assert "line 4" in str(error.value)
    assert "123456789" not in str(error.value)


@pytest.mark.parametrize(
    "cell",
    [
        *["15 Mar 2024", "15-MAR-24", "15Mar2024", "March 15, 2024", "Mar. 15th, 2024", "2024-Mar-15"],
        *["Friday, 15 March 2024", "3/15/24", "15.03.2024", "2024.03.15", "2024/3/15"],
    ],
)
def test_date_formats(read_text, cell):
    assert read_text(format_column(cell)).values == [datetime(2024, 3, 15)]


@pytest.mark.parametrize(
    "cell", ["15 Aug 2024 13:05", "8/15/2024 1:05 PM", "2024-08-15 1:05:00pm", "15/08/2024 13:05:00.000"]
)
def test_time_formats(read_text, cell):
    assert read_text(format_column(cell)).values == [datetime(2024, 8, 15, 13, 5)]


def test_stray_word_among_dates_is_null(read_text):
    result = read_text(format_column("2024-03-01", "2 Mar 2024", "pending"))
    assert result.values == [datetime(2024, 3, 1), datetime(2024, 3, 2), None]
    assert "line 4" in result.warnings[0]


def test_both_day_orders_are_rejected(read_text):
    with pytest.raises(InputError, match=r"line 3: .* day or the month"):
        read_text(format_column("15/03/2024", "03/16/2024"), time_column="x")


@pytest.mark.parametrize("number", [1709287200 * 1000**power for power in range(4)] + [1709287200.0])
def test_epoch_time_in_parquet(read_path, tmp_path, number):
    pq.write_table(pa.table({"Time": [number, None]}), tmp_path / "data.parquet")
    result = read_path("data.parquet", time_column="time")
    assert result.values == [datetime(2024, 3, 1, 10, tzinfo=UTC), None]


def test_epoch_time_with_a_fraction_and_a_stray_word(read_text):
    result = read_text("t\n1709287200.5\n1709287200.5\noops\n", time_column="t")
    assert result.values[1:] == [datetime(2024, 3, 1, 10, 0, 0, 500_000, tzinfo=UTC), None]
    assert not result.source.numeric_text_columns


def test_yyyymmdd_time(read_text):
    assert read_text("t\n20240315\n0\n", time_column="t").values == [datetime(2024, 3, 15), None]


def test_spreadsheet_serial_time(read_text):
    assert read_text("t\n45352.5\n", time_column="t").values == [datetime(2024, 3, 1, 12)]


def test_only_time_columns_are_converted(read_text):
    assert read_text("t\n1709287200\n").values == [1709287200]


def test_small_numbers_are_not_epoch_times(read_text):
    with pytest.raises(InputError, match='time column "t" holds numbers that are too small'):
        read_text("t\n2023\n2024\n", time_column="t")
