"""What every engine must do. Each check takes an engine, and a table in an empty schema that exists."""

import math
import re
from datetime import UTC, datetime
from pathlib import Path
from tempfile import gettempdir
from unittest.mock import patch

import pytest

from driftline.config.durations import to_local_seconds
from driftline.config.source_columns import Family
from driftline.engines.dialects import HASH_RANGE
from driftline.errors import EngineError

COLUMN_TYPES = {
    "name": "text",
    "size": "bigint",
    "rank": "integer",
    "share": "double",
    "is_set": "boolean",
    "seen_at": "timestamp",
}
ODD_TEXTS = ["it's", '"', "\\", "\\'", "${spark.app.name}", "100%s", "$$", "-- no", "é😀", "a\nb", "", "null"]
ROWS = [
    *(
        (text, 2**62 + index, index, 0.1 + index, True, datetime(2024, 3, 31, 2, 30, 0, 7))
        for index, text in enumerate(ODD_TEXTS)
    ),
    (None, None, 20, math.inf, False, None),
    ("tiny", -1, 21, 5e-324, None, datetime(1969, 12, 31)),
]


def evaluate_expressions(engine, *expressions):
    return engine.fetch_values(f"select {', '.join(expressions)}")[0]


def upload_rows(engine, table, rows, is_replaced="false"):
    with engine.open_local_engine(lambda: Path(gettempdir())) as local:
        cursor = local.get_cursor()
        cursor.execute(
            f"create or replace temp table upload ({local.dialect.render_column_definitions(COLUMN_TYPES)})"
        )
        cursor.executemany("insert into upload values (?, ?, ?, ?, ?, ?)", rows)
        with engine.stage_rows(local, "upload") as select:
            engine.replace_rows(table, list(COLUMN_TYPES), select, is_replaced)


def read_rows(engine, table):
    return [tuple(row.values()) for row in engine.fetch(f"select * from {table} order by rank").to_pylist()]


def check_literals_keep_their_values(engine, _):
    dialect, numbers = engine.dialect, [0.1, -1.7e308, 5e-324, math.inf]
    assert evaluate_expressions(engine, *map(dialect.quote_literal, ODD_TEXTS)) == tuple(ODD_TEXTS)
    assert evaluate_expressions(engine, *map(dialect.render_double, numbers)) == tuple(numbers)
    columns = {"id": ("bigint", [2**62 + 1, -3]), "rate": ("double", [1e-05, 1])}
    assert sorted(engine.fetch_values(dialect.select_numbers(columns))) == [(-3, 1), (2**62 + 1, 1e-05)]
    assert evaluate_expressions(engine, dialect.render_element([4, 0.1, 6], "1")) == (0.1,)


def check_nan_is_above_infinity(engine, _):
    dialect = engine.dialect
    nan, infinity = dialect.render_cast("'NaN'", "double"), dialect.render_double(math.inf)
    comparisons = f"{nan} = {nan}", f"abs({nan}) > {infinity}", f"least({nan}, 1)", f"sign(-{infinity})"
    assert evaluate_expressions(engine, *comparisons) == (True, True, 1, -1)


def check_hashes_are_uniform_and_depend_on_the_position_of_null(engine, _):
    dialect = engine.dialect
    rows = dialect.select_numbers({"id": ("bigint", range(2000))})
    hashes = [
        value
        for (value,) in engine.fetch_values(f"select {dialect.render_hash(['id'])} from ({rows}) as ids")
    ]
    assert len(set(hashes)) == 2000 and min(hashes) >= 0 and max(hashes) < HASH_RANGE
    assert sum(hashes) / 2000 / HASH_RANGE == pytest.approx(0.5, abs=0.03)
    null = dialect.render_cast("null", "integer")
    assert (
        len(
            set(
                evaluate_expressions(
                    engine, dialect.render_hash(["7", null]), dialect.render_hash([null, "7"])
                )
            )
        )
        == 2
    )


def check_text_is_parsed_and_matched(engine, _):
    dialect = engine.dialect
    expected = {" 7 ": 7, "+.5e1": 5, "7d": None, "1,5": None, "": None, "1e999": math.inf}
    texts = ", ".join(f"({index}, {dialect.quote_literal(text)})" for index, text in enumerate(expected))
    select = (
        f"select {dialect.render_parsed_number('cell')} from (values {texts}) as cells (id, cell) order by id"
    )
    assert [number for (number,) in engine.fetch_values(select)] == list(expected.values())
    matches = dialect.render_match("'a b'", r"\s"), dialect.render_match("'Ab'", "^a")
    assert evaluate_expressions(engine, *matches, dialect.render_match_count("'a  b c'", r"\s+")) == (
        True,
        False,
        2,
    )


def check_text_times_are_placed_in_the_zone(engine, _):
    dialect, zone = engine.dialect, "America/New_York"
    instants = [datetime(2024, 3, 10, 6, 59, 59, tzinfo=UTC), datetime(2024, 3, 10, 7, tzinfo=UTC)]
    texts = [*(each.isoformat() for each in instants), "2024-03-10 02:30:00", "2024-02-30", "soon"]
    rows = ", ".join(
        f"({index}, {dialect.render_cast(repr(text), 'text')})" for index, text in enumerate(texts)
    )
    select = f"select * from (values {rows}) as times (id, logged_at)"
    seconds = dialect.render_epoch_seconds(dialect.render_local_timestamp(engine.describe(select)[1], zone))
    expected = [
        *(to_local_seconds(each, zone) for each in instants),
        to_local_seconds(datetime(2024, 3, 10, 2, 30)),
        None,
        None,
    ]
    assert [
        value for (value,) in engine.fetch_values(f"select {seconds} from ({select}) as times order by id")
    ] == expected


def check_tables_are_listed_described_and_extended(engine, table):
    assert not engine.has_table(table)
    # Like every report, the table has a timestamp from the start.
    engine.create_table(table, COLUMN_TYPES)
    engine.add_columns(table, {"added": "double"})
    assert engine.list_tables(table) == {table}
    assert engine.list_columns([table]) == {table: [*COLUMN_TYPES, "added"]}
    families = [Family.TEXT, Family.INTEGER, Family.INTEGER, Family.DOUBLE, Family.BOOLEAN, Family.TIME]
    assert [column.family for column in engine.describe(f"select * from {table}")] == [
        *families,
        Family.DOUBLE,
    ]
    engine.drop_tables([table])
    assert engine.list_tables(table) == set()


def check_uploads_keep_their_values_across_statements(engine, table):
    engine.create_table(table, COLUMN_TYPES)
    with patch.object(type(engine), "max_literal_length", 600):
        upload_rows(engine, table, ROWS)
    assert read_rows(engine, table) == ROWS


def check_rows_are_replaced_atomically(engine, table):
    engine.create_table(table, COLUMN_TYPES)
    upload_rows(engine, table, ROWS)
    # The condition is NULL for one row, which stays.
    upload_rows(engine, table, ROWS[:1], "size > 0")
    assert read_rows(engine, table) == (expected := [ROWS[0], *ROWS[-2:]])
    with pytest.raises(EngineError):
        engine.replace_rows(table, list(COLUMN_TYPES), "select * from absent_table", "true")
    assert read_rows(engine, table) == expected
    select = f"select 'new', size, rank, share, is_set, seen_at from {table} where rank = 0"
    engine.rewrite_rows(table, list(COLUMN_TYPES), select, "rank = 0")
    assert read_rows(engine, table) == [("new", *ROWS[0][1:]), *ROWS[-2:]]


def check_hidden_sql_is_sent_and_not_logged(engine, _):
    with patch.object(type(engine), "record_statement") as record_statement:
        assert evaluate_expressions(engine, engine.hide_sql("'secret'")) == ("secret",)
    assert re.search(r"select masked_\w+$", record_statement.call_args.args[0])


CHECKS = [check for name, check in list(globals().items()) if name.startswith("check_")]
