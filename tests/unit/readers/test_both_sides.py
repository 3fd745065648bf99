"""A column's type follows from its use and from the cells of both sides."""

from datetime import datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from driftline.errors import InputError

WEIGHTS = [50.12 + index for index in range(30)]


def format_csv(*cells, name="x", delimiter=","):
    return f"{name}{delimiter}y\n" + "".join(f'"{cell}"{delimiter}a\n' for cell in cells)


@pytest.mark.parametrize(
    "settings",
    [
        {"version_column": "x"},
        {"segments": ["x"]},
        {"id_column": "x"},
        {"entity_column": "x"},
        {"features": {"X": "categorical"}},
    ],
)
def test_key_is_text_on_both_sides_if_numbers_would_merge_its_values(read_sides, settings):
    reference, production = read_sides(format_csv("1.1"), format_csv("1.1", "1.10"), **settings)
    assert (reference.values, production.values) == (["1.1"], ["1.1", "1.10"])


def test_key_of_plain_numbers_keeps_its_type(read_sides):
    reference, production = read_sides(format_csv("1", "2"), format_csv("1.0", "2.5"), segments=["x"])
    assert (reference.values, production.values) == ([1, 2], [1, 2.5])


def test_keys_match_across_number_formats(read_sides):
    sides = read_sides(format_csv("1.0", "1.10"), format_csv("1", "1,10", delimiter=";"), segments=["x"])
    assert [side.values for side in sides] == [["1", "1.10"]] * 2


def test_production_stays_text_if_the_reference_is_text(read_sides):
    _, production = read_sides(format_csv("$5", "free", "trial"), format_csv("$5", "$5"))
    assert production.values == ["$5", "$5"]


def test_numbers_among_many_words_are_read_if_the_reference_holds_numbers(read_sides):
    _, production = read_sides(format_csv("1,5"), format_csv("2,5", "oops", "error"))
    assert production.values == ["2.5", "oops", "error"]


@pytest.mark.parametrize(("settled", "month"), [("25/10/2024", 11), ("10/25/2024", 1)])
@pytest.mark.parametrize("step", [1, -1])
def test_either_side_settles_the_order_of_day_and_month(read_sides, settled, month, step):
    sides = [format_csv(settled), format_csv("01/11/2024")][::step]
    assert read_sides(*sides, time_column="x")[::step][1].values == [datetime(2024, month, 12 - month)]


def test_a_reference_column_of_another_name_settles_the_order(read_sides):
    sides = format_csv("25/10/2024", name="day"), format_csv("01/11/2024")
    _, production = read_sides(*sides, time_column="x", reference_time_column="day")
    assert production.values == [datetime(2024, 11, 1)]


@pytest.mark.parametrize("settings", [{"time_column": "x"}, {"production_where": "month(X) = 1"}])
def test_ambiguous_dates_are_an_error_in_a_column_that_is_used(read_sides, settings):
    with pytest.raises(InputError, match=r"production\.csv, line 2: .* day or the month"):
        read_sides(format_csv("2024-10-25"), format_csv("01/11/2024"), **settings)


@pytest.mark.parametrize(
    ("cell", "settings"),
    [("01/11/2024", {}), ("1,234", {"exclude": ["x"]}), ("1,234", {"features": ["y"]})],
)
def test_ambiguous_cells_are_no_error_in_a_column_that_is_not_used(read_sides, cell, settings):
    _, production = read_sides(format_csv(cell), format_csv(cell), **settings)
    assert production.values != [None] and not production.warnings


def test_the_reference_settles_the_decimal_mark_only_for_the_same_delimiter(read_sides):
    production = format_csv("1,234", delimiter=";")
    assert read_sides(format_csv("2,5", delimiter=";"), production)[1].values == [1.234]
    with pytest.raises(InputError, match="decimal mark"):
        read_sides(format_csv("2.5"), production)


def test_a_missing_marker_is_a_value_if_a_typed_side_holds_it(read_sides):
    _, production = read_sides(pa.table({"x": ["N/A", "Good"]}), format_csv("N/A", "NULL", "Good"))
    assert production.values == ["N/A", None, "Good"]


def test_the_reference_decides_whether_na_is_a_code(read_sides):
    assert read_sides(format_csv("EU", "NA"), format_csv("NA"))[1].values == ["NA"]


@pytest.mark.parametrize("unit", [" kg", "kg", " km/h", "°C"])
def test_the_unit_of_the_reference_is_removed_and_another_is_unreadable(read_sides, unit):
    cells = [f"{weight}{unit}" for weight in WEIGHTS]
    reference, production = read_sides(format_csv(*cells), format_csv(f"50,120.5{unit}", "7 g", "8 g"))
    assert reference.values == WEIGHTS
    assert production.values == ["50120.5", "7 g", "8 g"]
    assert production.source.numeric_text_columns == {"x"}


def test_measurements_in_parquet_are_numeric_text(read_sides, tmp_path):
    pd.DataFrame({"x": [f"{weight} kg" for weight in WEIGHTS]}).to_parquet(tmp_path / "a.parquet")
    for side in read_sides(tmp_path / "a.parquet", tmp_path / "a.parquet"):
        assert side.values == list(map(str, WEIGHTS)) and side.source.numeric_text_columns == {"x"}


@pytest.mark.parametrize("container", [list, np.ndarray.tolist, np.asarray])
def test_a_declared_embedding_is_parsed(read_sides, container):
    vectors = np.random.default_rng(0).normal(size=(3, 40)) * [[1], [1e-9], [0]]
    text = pd.DataFrame({"x": [*map(container, vectors), None, "oops"], "y": 1}).to_csv(index=False)
    *parsed, missing, unreadable = read_sides(text, text, features={"x": "embedding"})[1].values
    np.testing.assert_allclose(parsed, vectors, rtol=1e-5)
    assert (missing, unreadable) == (None, [None])


def test_an_abbreviated_embedding_is_rejected(read_sides):
    text = pd.DataFrame({"x": [np.ones(1536)], "y": 1}).to_csv(index=False)
    with pytest.raises(InputError, match=r'line 2: column "x" .* abbreviated'):
        read_sides(text, text, features={"x": "embedding"})


def test_durations_keep_their_sign_and_microseconds(read_sides, tmp_path):
    durations = [timedelta(microseconds=-1), timedelta(days=2, microseconds=1)]
    frame = pd.DataFrame({"x": durations})
    frame.to_parquet(tmp_path / "a.parquet")
    for side in (tmp_path / "a.parquet", frame.to_csv(index=False)):
        results = read_sides(duckdb.connect().from_df(frame), side)
        assert [result.values for result in results] == [durations] * 2


def test_parquet_files_with_durations_in_two_units_are_rejected(read_path, tmp_path):
    for unit in ("ms", "ns"):
        pd.DataFrame({"x": np.array([1], f"timedelta64[{unit}]")}).to_parquet(tmp_path / f"{unit}.parquet")
    with pytest.raises(InputError, match=r"column x holds durations in ns, but .* in ms"):
        read_path("*.parquet")


def test_an_unsupported_arrow_type_names_its_column(read_frame):
    table = pa.table({"x": [1], "prices": pa.array([[1]], pa.list_(pa.decimal256(50, 2)))})
    with pytest.raises(InputError, match="column prices has the type list"):
        read_frame(table)


@pytest.mark.parametrize(("before", "after"), [("${}", "€{}"), ("USD {}", "JPY {}"), ("${}", "{}%")])
def test_another_currency_than_the_reference_has_is_not_read_as_a_number(read_sides, before, after):
    reference, production = read_sides(*(format_csv(*map(form.format, WEIGHTS)) for form in (before, after)))
    assert reference.values == WEIGHTS and production.values == list(map(after.format, WEIGHTS))


@pytest.mark.parametrize(
    "cells",
    [
        ("P1DT3H0M0.5S", "P0DT0H2M0S", "P-1DT23H59M0S"),
        ("PT97200.5S", "PT120S", "-PT60S"),
        ("1 day, 3:00:00.500000", "0:02:00", "-1 day, 23:59:00"),
    ],
)
def test_durations_match_their_text(read_sides, cells):
    durations = [timedelta(hours=27, seconds=0.5), timedelta(minutes=2), timedelta(minutes=-1)]
    reference, production = read_sides(pd.DataFrame({"x": durations}), format_csv(*cells))
    assert reference.values == production.values == durations


def test_a_unit_may_be_singular(read_sides):
    cells = format_csv("1 day", *(f"{count} days" for count in range(2, 30)))
    assert [side.values for side in read_sides(cells, cells + '"30 days",a\n')] == [
        list(range(1, 30)),
        list(range(1, 31)),
    ]


def test_a_frame_is_trimmed_like_the_csv_file_on_the_other_side(read_sides):
    reference, production = read_sides(pd.DataFrame({"x": [" long term"]}), format_csv(" long term"))
    assert reference.values == production.values == ["long term"]
