"""pandas and Polars frames, Arrow tables and DuckDB relations."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from driftline.errors import InputError

CONVERTERS = {
    "pandas": pa.Table.to_pandas,
    "polars": pl.from_arrow,
    "lazy": lambda table: pl.from_arrow(table).lazy(),
    "arrow": lambda table: table,
    "stream": pa.Table.to_reader,
    "relation": lambda table: duckdb.connect().from_arrow(table),
}


@pytest.fixture(params=CONVERTERS)
def create_frame(request):
    return lambda **columns: CONVERTERS[request.param](pa.table(columns))


def test_rows_are_preserved(read_frame, create_frame):
    frame = create_frame(x=[1.5, None], code=["12", "13"], region=["NA", None])
    assert read_frame(frame).rows == [(1.5, "12", "NA"), (None, "13", None)]


def test_text_numbers_with_a_stray_word(read_frame, create_frame):
    assert read_frame(create_frame(x=["1.5", "2", "oops"])).source.numeric_text_columns == {"x"}


def test_epoch_time(read_frame, create_frame):
    result = read_frame(create_frame(t=[1709287200]), time_column="T")
    assert result.values == [datetime(2024, 3, 1, 10, tzinfo=UTC)]


@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_names_that_differ_in_case_are_rejected(read_frame, frame_type):
    with pytest.raises(InputError, match="reference: two columns are called v and V"):
        read_frame(frame_type({"v": [1], "V": [2]}))


def test_text_dates_and_prices_are_converted(read_frame):
    frame = pd.DataFrame({"day": ["1 Mar 2024"], "price": ["$5"]})
    assert read_frame(frame).rows == [(datetime(2024, 3, 1), 5)]


@pytest.mark.parametrize("template", ["{:.2f} ", " {:.3f}", "{:>8.0f}", " ${:.2f}  "])
def test_padded_numbers_are_converted(read_frame, template):
    frame = pd.DataFrame({"price": [template.format(value) for value in (50, 0, 1234)]})
    assert read_frame(frame).rows == [(50,), (0,), (1234,)]


def test_ambiguous_dates_stay_text_with_a_warning(read_frame):
    result = read_frame(pd.DataFrame({"day": ["01/02/2024"]}), time_column="day")
    assert result.values == ["01/02/2024"]
    assert "day or the month" in result.warnings[0]


def test_object_column_with_a_late_stray_word(read_frame):
    result = read_frame(pd.DataFrame({"x": [1.5] * 5000 + [None, np.nan, 2, "unknown"]}))
    assert result.values[-5:] == ["1.5", None, None, "2", "unknown"]
    assert result.source.numeric_text_columns == {"x"}


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (None, ["x"]),
        ([7, 3], ["x"]),
        (pd.Index([7, 3], name="x"), ["x"]),
        (pd.Index([7, 3], name="id"), ["id", "x"]),
        (pd.date_range("2024-03-01", periods=2), ["index", "x"]),
    ],
)
def test_index_is_a_column_only_if_named_or_temporal(read_frame, index, expected):
    assert list(read_frame(pd.DataFrame({"x": [1, 2]}, index=index)).types) == expected


def test_column_labels_become_text(read_frame):
    assert list(read_frame(pd.DataFrame([[1, 2]], columns=[0, ("a", "b")])).types) == ["0", "a_b"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Categorical(["1.5", "2.5", "a", None]), ["1.5", "2.5", "a", None]),
        (pd.Categorical([1, 2, None]), ["1", "2", None]),
        (pd.cut([1, 9], [0, 5]), ["(0, 5]", None]),
        (pd.period_range("2024-03", periods=1, freq="M"), [datetime(2024, 3, 1)]),
        (pd.array([1, None], "Int64"), [1, None]),
        (pd.arrays.SparseArray([0, 1]), [0, 1]),
        (np.array([1.5], "float16"), [1.5]),
        (np.array([1, "NaT"], "timedelta64[s]"), [timedelta(seconds=1), None]),
        ([None, None], [None, None]),
    ],
)
def test_pandas_types(read_frame, column, expected):
    assert read_frame(pd.DataFrame({"x": column})).values == expected


def test_polars_object_column_is_rejected(read_frame):
    with pytest.raises(InputError, match="column x has the type Object"):
        read_frame(pl.DataFrame({"x": pl.Series([object()], dtype=pl.Object)}))


def test_frame_is_not_modified(read_frame):
    frame = pd.DataFrame({0: [1, 2, "oops"]}, index=pd.Index([1, 2, 3], name="id"))
    original = frame.copy()
    read_frame(frame)
    pd.testing.assert_frame_equal(frame, original)


@pytest.mark.parametrize("frame", [[1], None, np.zeros((2, 2)), pd.Series([1]), pl.Series([1])])
def test_other_objects_are_rejected(read_frame, frame):
    with pytest.raises(InputError, match="reference must be a pandas or Polars DataFrame"):
        read_frame(frame)


def test_relation_imports_no_frame_library(tmp_path):
    script = """
import sys, pathlib, duckdb
from driftline.readers.frames import stage_frame
relation = duckdb.sql("select 'a'")
stage_frame(duckdb.connect(), relation, name="a", temporary_directory=pathlib.Path())
print(*{"pandas", "polars"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == []
