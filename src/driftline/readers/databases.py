"""Copies a table of a DuckDB or SQLite file to Parquet."""

import sqlite3
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers import sqlite
from driftline.readers.paths import choose_table
from driftline.readers.sql import create_temporary_path, render_scan, write_parquet


def copy_sqlite_table(path: Path, label: str, table: str, temporary_directory: Path) -> str:
    """Return a scan of a copy of `table`, or of the only table if `table` is empty."""
    copy = create_temporary_path(temporary_directory, "parquet")
    try:
        pq.write_table(sqlite.read_table(path, choose_table(label, table, sqlite.list_tables(path))), copy)
    except sqlite3.Error as error:
        # A decoding error quotes the cell after these words.
        raise InputError(f"Cannot read {label}: {str(error).partition(' with text ')[0]}.") from None
    return render_scan(copy)


def copy_duckdb_table(path: Path, label: str, table: str, temporary_directory: Path) -> str:
    """Return a scan of a copy of `table`, or of the only table if `table` is empty."""
    spill_directory = str(create_temporary_path(temporary_directory, "tmp"))
    with duckdb.connect(path, read_only=True, config={"temp_directory": spill_directory}) as connection:
        rows = connection.execute(
            "select table_schema, table_name from information_schema.tables order by all"
        )
        relations = {".".join(parts).removeprefix("main."): parts for parts in rows.fetchall()}
        parts = relations[choose_table(label, table, list(relations))]
        relation = ".".join(map(DUCKDB.quote_identifier, parts))
        return write_parquet(connection, f"from {relation}", temporary_directory)
