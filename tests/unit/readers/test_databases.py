"""Tables of SQLite and DuckDB files."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from driftline.errors import InputError
from driftline.readers.sqlite import BATCH_ROW_COUNT, read_table


def execute_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_types_come_from_the_stored_values(tmp_path):
    log = execute_script(
        tmp_path / "a log?.db",
        """create table "my log" ("a""b" integer, mixed, dirty real, gap real, unset real, code text);
           insert into "my log" values (1, 1, 1.5, '', null, '007'), (2, 2.5, 'oops', 2.5, null, '');""",
    )
    table = read_table(log, "my log")
    assert table.to_pydict() == {
        'a"b': [1, 2],
        "mixed": [1.0, 2.5],
        "dirty": ["1.5", "oops"],
        "gap": [None, 2.5],
        "unset": [None, None],
        "code": ["007", ""],
    }
    assert str(table.schema.field("unset").type) == "double"


def test_a_column_may_be_null_for_a_whole_batch(tmp_path):
    log = execute_script(
        tmp_path / "log.db",
        f"""create table log as
            with recursive n(i) as (select 0 union all select i + 1 from n where i < {BATCH_ROW_COUNT})
            select case when i = {BATCH_ROW_COUNT} then 0.5 end as label from n""",
    )
    assert read_table(log, "log")["label"].to_pylist() == [None] * BATCH_ROW_COUNT + [0.5]


def test_a_wrong_path_or_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.db"):
        read_table(tmp_path / "absent.db", "log")
    assert not (tmp_path / "absent.db").exists()
    with pytest.raises(InputError, match=r"no table logs\. It has: log\."):
        read_table(execute_script(tmp_path / "log.db", "create table log (x)"), "logs")


def test_only_table_needs_no_name(read_path, tmp_path):
    execute_script(tmp_path / "app.db", "create table log (x); insert into log values (1)")
    assert read_path("app.db").rows == [(1,)]


def test_stray_word_in_sqlite_marks_the_column_and_changes_no_type(read_path, tmp_path):
    execute_script(
        tmp_path / "app.db",
        """create table log (x real, day text);
           insert into log values (1.5, '2024-03-01'), (2.5, '2024-03-02'), ('oops', '2024-03-03')""",
    )
    result = read_path("app.db:LOG")
    assert result.source.numeric_text_columns == {"x"}
    assert result.types == {"x": "VARCHAR", "day": "VARCHAR"}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("app.db", "Name a table, as in app.db:a. It has: a, b."),
        ("app.db:c", "app.db has no table c. It has: a, b."),
    ],
)
def test_missing_table_name_lists_the_tables(read_path, tmp_path, path, expected):
    execute_script(tmp_path / "app.db", "create table a (x); create table b (x)")
    with pytest.raises(InputError) as error:
        read_path(path)
    assert str(error.value) == expected


def test_duckdb_view_in_a_schema(read_path, tmp_path):
    with duckdb.connect(tmp_path / "app.duckdb") as connection:
        connection.execute("create table a as select 1; create schema s; create view s.a as select 2")
    assert read_path("app.duckdb:s.a").rows == [(2,)]
