"""Path resolution and Parquet files."""

import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftline.errors import InputError
from driftline.readers.source import is_file_path


def write_parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


@pytest.mark.parametrize(
    "text", ["a.csv", "A.CSV.GZ", "logs/", "*.parquet", "a.xlsx", "a.jsonl", "app.db:log"]
)
def test_file_path_is_recognized(text):
    assert is_file_path(text)


@pytest.mark.parametrize("text", ["orders", "analytics.orders", "raw.json", "warehouse.ods", "a.csv.b"])
def test_table_name_is_not_a_file_path(text):
    assert not is_file_path(text)


def test_parquet_types_are_preserved(read_path, tmp_path):
    write_parquet(tmp_path / "a.parquet", x=pa.array([1], pa.int8()), day=["2024-03-01"])
    assert read_path("a.parquet", time_column="day").types == {"x": "TINYINT", "day": "VARCHAR"}


def test_directory_includes_partitions_and_omits_metadata(read_path, tmp_path):
    write_parquet(tmp_path / "log/region=eu/a.parquet", x=[1])
    write_parquet(tmp_path / "log/region=us/a.parquet", x=[2], y=[3])
    write_parquet(tmp_path / "log/_temporary/a.parquet", x=[9])
    (tmp_path / "log/notes.txt").write_text("notes")
    result = read_path("log")
    assert result.rows == [(1, None, "eu"), (2, 3, "us")]
    [warning] = result.warnings
    assert f"skipped {tmp_path}/log/notes.txt." in warning


@pytest.mark.parametrize("path", ["log", "log/*"])
@pytest.mark.parametrize("name", ["day2.csv", "day2.tsv.gz", "day2.jsonl", "day2.xlsx"])
def test_data_file_of_another_format_is_named_in_an_error(read_path, tmp_path, path, name):
    write_parquet(tmp_path / "log/day1.parquet", x=[1])
    (tmp_path / "log" / name).write_text("x\n2\n")
    with pytest.raises(InputError, match=f"several formats: .*{name} beside .*day1.parquet"):
        read_path(path)


def test_unsupported_files_and_directory_links_are_named_in_a_warning(read_path, tmp_path):
    write_parquet(tmp_path / "log/march/day1.parquet", x=[1])
    (tmp_path / "log/day2.orc").touch()
    (tmp_path / "log/_SUCCESS").touch()
    (tmp_path / "log/latest").symlink_to("march")
    result = read_path("log")
    assert result.values == [1]
    [warning] = result.warnings
    assert f"skipped {tmp_path}/log/day2.orc, {tmp_path}/log/latest." in warning


def test_broken_link_to_a_data_file_is_an_error(read_path, tmp_path):
    write_parquet(tmp_path / "log/day1.parquet", x=[1])
    (tmp_path / "log/day2.parquet").symlink_to("absent")
    with pytest.raises(InputError, match=r"day2\.parquet"):
        read_path("log")


def test_working_directory_precedes_search_directories(read_path, tmp_path):
    write_parquet(tmp_path / "a.parquet", x=[1])
    write_parquet(tmp_path / "other/a.parquet", x=[2])
    assert read_path("a.parquet", search_directories=[tmp_path / "other"]).values == [1]


def test_glob_in_a_search_directory_with_glob_characters(read_path, tmp_path):
    write_parquet(tmp_path / "data [1]/a.parquet", x=[1])
    assert read_path("*.parquet", search_directories=[tmp_path / "data [1]"]).values == [1]


def test_file_name_with_glob_characters(read_path, tmp_path):
    write_parquet(tmp_path / "it's [1].parquet", x=[1])
    write_parquet(tmp_path / "it's 1.parquet", x=[2])
    assert read_path("it's [1].parquet").values == [1]


def test_url_is_read_through_duckdb(read_path, tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    assert read_path(f"file://{tmp_path}/a.csv").values == [1]


def test_parquet_names_that_differ_in_case_are_rejected(read_path, tmp_path):
    write_parquet(tmp_path / "a.parquet", v=[1], V=[2])
    with pytest.raises(InputError, match="two columns are called v and V"):
        read_path("a.parquet")


def test_nested_field_may_repeat_a_column_name(read_path, tmp_path):
    write_parquet(tmp_path / "a.parquet", s=[{"v": [1]}], V=[2])
    assert list(read_path("a.parquet").types) == ["s", "V"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("absent.csv", "There is no file absent.csv."),
        ("empty", "empty is a directory with no"),
        ("delta", "Delta or Iceberg"),
        ("a.csv:t", "is not a DuckDB or SQLite file"),
        ("a.pdf", "only DuckDB and SQLite databases and .parquet"),
        ("a.parquet", "Cannot read a.parquet"),
        ("a.xlsx", "not a workbook"),
        ("a.*", "several formats"),
    ],
)
def test_unreadable_path_is_rejected_with_the_cause(read_path, tmp_path, path, expected):
    (tmp_path / "empty").mkdir()
    (tmp_path / "delta/_delta_log").mkdir(parents=True)
    for extension in ("csv", "pdf", "parquet", "xlsx"):
        (tmp_path / f"a.{extension}").write_text("x\n1\n")
    with pytest.raises(InputError, match=expected):
        read_path(path)


def test_transaction_of_the_caller_survives_an_error(connection, read_text):
    connection.execute("begin; create table t as select 1")
    with pytest.raises(InputError):
        read_text("x,y\n1,2\n3\n4,5\n")
    assert connection.execute("from t").fetchall() == [(1,)]


def test_parquet_input_imports_no_large_library(tmp_path):
    write_parquet(tmp_path / "a.parquet", t=[1709287200])
    script = """
import sys, pathlib, duckdb
from driftline.readers.files import stage_path
stage_path(duckdb.connect(), "a.parquet", temporary_directory=pathlib.Path(), warn=print)
print(*{"pandas", "polars", "fastexcel", "chardet", "dbt"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == []
