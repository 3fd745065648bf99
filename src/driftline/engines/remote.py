"""What engines outside this process share: Python models work on local copies of the work tables."""

import json
import math
import threading
from abc import abstractmethod
from collections.abc import Mapping
from datetime import datetime

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.engines.base import Connection, Engine, Table
from driftline.errors import EngineError

SQL_TYPES = {
    pa.int64(): "bigint",
    pa.float64(): "double",
    pa.bool_(): "boolean",
    pa.string(): "text",
    pa.timestamp("us"): "timestamp",
}
ROWS_PER_STATEMENT = 5000


class RemoteEngine(Engine):
    """Fetches each work table once per run, and writes results back as JSON."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._copies: dict[str, pa.Table] = {}
        self._fetch_lock = threading.Lock()
        self._local_database = duckdb.connect()
        self._transfers = threading.local()

    @abstractmethod
    def select_json_rows(self, literal: str, column_types: Mapping[str, str]) -> str:
        """Return a select of the objects in a JSON array."""

    def read_table(self, table: str) -> DuckDBPyRelation:
        with self._fetch_lock:
            if table not in self._copies:
                self._copies[table] = self.connection.fetch(f"select * from {table}")
                vars(self._transfers).setdefault("tables", []).append(self._copies[table])
            return self._local_database.cursor().from_arrow(self._copies[table])

    def describe_transfers(self) -> str:
        """Return what the calling thread has fetched since the last call."""
        tables = vars(self._transfers).pop("tables", [])
        row_count, byte_count = sum(map(len, tables)), sum(table.nbytes for table in tables)
        return f"fetched {row_count} rows, {byte_count} bytes"

    def write_table(self, table: Table, rows: pa.Table) -> None:
        column_types = {field.name: SQL_TYPES[field.type] for field in rows.schema}
        documents = (
            json.dumps([{name: _to_json(value) for name, value in row.items()} for row in batch.to_pylist()])
            for batch in rows.to_batches(ROWS_PER_STATEMENT)
        )
        with self.build_table(table, self.dialect.select_empty(column_types)) as append:
            # The rows may hold masked values.
            literals = (self.hide_sql(self.dialect.quote_literal(text)) for text in documents)
            append([self.select_json_rows(literal, column_types) for literal in literals])


def make_lock_error(table: Table) -> EngineError:
    """Return the error of a run that finds another in progress."""
    return EngineError(
        f"Another Driftline run holds the lock on schema {table.schema}. "
        "This run has changed nothing; start it again when the other has finished."
    )


def _to_json(value: object) -> object:
    """JSON has no timestamps and no infinity, but the engines parse both from text."""
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value.isoformat() if isinstance(value, datetime) else value
