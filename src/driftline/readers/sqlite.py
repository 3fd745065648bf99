"""Reads SQLite tables without DuckDB's sqlite extension, which is a download."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError

BATCH_ROW_COUNT = 50_000


def list_tables(path: Path) -> list[str]:
    """Return the names of the tables and views, sorted."""
    with closing(_open_connection(path)) as connection:
        rows = connection.execute(
            "select name from sqlite_master"
            " where type in ('table', 'view') and name not glob 'sqlite_*' order by name"
        )
        return [name for (name,) in rows]


def read_table(path: Path, table: str) -> pa.Table:
    """Return the whole table, read in one transaction so that another process may append to it."""
    with closing(_open_connection(path)) as connection:
        connection.execute("begin")
        declared = dict(connection.execute("select name, type from pragma_table_xinfo(?)", [table]))
        if not declared:
            raise InputError(f"{path} has no table {table}. It has: {', '.join(list_tables(path))}.")
        stored = ", ".join(
            f"group_concat(distinct typeof(nullif({DUCKDB.quote_identifier(name)}, '')))" for name in declared
        )
        classes = connection.execute(f"select {stored} from {DUCKDB.quote_identifier(table)}").fetchone()
        schema = pa.schema(
            (name, _infer_arrow_type(declared[name], seen or ""))
            for name, seen in zip(declared, classes, strict=True)
        )
        rows = connection.execute(
            f"select {', '.join(map(_render_value, schema))} from {DUCKDB.quote_identifier(table)}"
        )
        batches = []
        while batch := rows.fetchmany(BATCH_ROW_COUNT):
            batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
        return pa.Table.from_batches(batches, schema)


def _open_connection(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise InputError(f"There is no SQLite file at {path.resolve()}.")
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def _infer_arrow_type(declared: str, stored: str) -> pa.DataType:
    """SQLite types values, not columns, so the declared type counts only when there are no values."""
    evidence = stored.replace("null", "").strip(",") or declared.lower()
    if "blob" in evidence:
        return pa.binary()
    if "text" in evidence:
        return pa.string()
    if any(word in evidence for word in ("real", "floa", "doub", "num", "dec")):
        return pa.float64()
    return pa.int64() if "int" in evidence else pa.string()


def _render_value(field: pa.Field) -> str:
    column = DUCKDB.quote_identifier(field.name)
    if field.type == pa.string():
        return f"cast({column} as text)"
    if field.type == pa.binary():
        return f"cast({column} as blob)"
    # Importing a CSV into SQLite stores a missing number as empty text.
    return f"cast(nullif({column}, '') as {'integer' if field.type == pa.int64() else 'real'})"
