"""DuckDB, as the user's engine and as the place of the work tables. Its file lock keeps a second run out."""

import os
import re
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from driftline.config.source_columns import Family, SourceColumn, remove_enum_values
from driftline.engines.base import Driver, Engine, Table
from driftline.engines.dialects import DUCKDB
from driftline.errors import EngineError

FAMILY_PATTERNS = {
    Family.INTEGER: r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?",
    Family.FLOAT: "FLOAT",
    Family.DOUBLE: r"DOUBLE|INTERVAL|DECIMAL\([\d, ]+\)",
    Family.BOOLEAN: "BOOLEAN",
    Family.TEXT: 'VARCHAR|ENUM|"?NULL"?',
    Family.ZONED_TIME: "TIMESTAMP WITH TIME ZONE|TIMESTAMPTZ_NS",
    Family.TIME: r"DATE|TIMESTAMP(_\w+)?",
}
# A plan of only these operators reads one column at a time, in no memory.
CHEAP_OPERATORS = {"PROJECTION", "FILTER", "SEQ_SCAN", "PARQUET_SCAN", "READ_PARQUET"}
# These settings exist once an extension for remote files is loaded.
SELECT_REMOTE_SETTINGS = "from duckdb_settings() where name in ('s3_region', 'azure_account_name')"


class DuckDBEngine(Engine):
    """Each thread has a cursor of its own."""

    dialect = DUCKDB
    # DuckDB plans a statement on one thread, and reads a file's row group on one. Each scan holds memory.
    max_concurrent_tasks = min(os.process_cpu_count() or 1, 4)

    def __init__(self, driver: Driver, project_directory: Path | None = None) -> None:
        super().__init__(driver, project_directory)
        self._thread_state = threading.local()
        self._connections: list[Any] = []
        self._cursors: list[DuckDBPyConnection] = []

    @classmethod
    def from_connection(cls, connection: DuckDBPyConnection, project_directory: Path | None = None) -> Self:
        """Return an engine on which the calling thread uses `connection` itself, and others duplicate it."""
        engine = cls(Driver(connection.cursor), project_directory)
        engine._prepare_cursor(connection)
        return engine

    def get_cursor(self) -> DuckDBPyConnection:
        """Return the calling thread's cursor."""
        if not hasattr(self._thread_state, "cursor"):
            self._connections.append(connection := self.driver.connect())
            self._prepare_cursor(
                connection if isinstance(connection, DuckDBPyConnection) else connection.cursor()
            )
        cursor: DuckDBPyConnection = self._thread_state.cursor
        return cursor

    def _prepare_cursor(self, cursor: DuckDBPyConnection) -> None:
        """Make the cursor's results independent of the machine's time zone and working directory."""
        self._thread_state.cursor = cursor
        self._cursors.append(cursor)
        cursor.execute("set session timezone = 'UTC'")
        if self.project_directory:
            paths = dict.fromkeys(map(str, [*self.list_search_directories(), self.project_directory]))
            cursor.execute(f"set session file_search_path = {self.dialect.quote_literal(','.join(paths))}")

    def close(self) -> None:
        super().close()
        for connection in self._connections:
            connection.close()

    def interrupt(self) -> None:
        for cursor in self._cursors:
            with suppress(duckdb.ConnectionException):
                cursor.interrupt()

    def execute(self, *statements: str) -> None:
        if len(statements) == 1:
            self.fetch_values(*statements)
            return
        self.get_cursor().execute("begin")
        try:
            for statement in statements:
                self.fetch_values(statement)
        except BaseException:
            self.get_cursor().execute("rollback")
            raise
        self.fetch_values("commit")

    def fetch(self, sql: str) -> pa.Table:
        with self._guard_statement(sql):
            return self.get_cursor().sql(self._hidden_sql.reveal_parts(sql)).to_arrow_table()

    def fetch_values(self, sql: str) -> list[tuple[Any, ...]]:
        with self._guard_statement(sql):
            return self.get_cursor().execute(self._hidden_sql.reveal_parts(sql)).fetchall()

    @contextmanager
    def _guard_statement(self, sql: str) -> Iterator[None]:
        self.record_statement(sql)
        try:
            yield
        except duckdb.Error as error:
            raise EngineError(str(error)) from error

    def prepare_scan(self) -> None:
        # Prefetching whole row groups of a local file would only take memory and time.
        cursor = self.get_cursor()
        is_local = not cursor.execute(SELECT_REMOTE_SETTINGS).fetchall()
        cursor.execute(f"set session disable_parquet_prefetching = {is_local}")

    def open_local_engine(self, get_directory: Callable[[], Path]) -> AbstractContextManager[DuckDBEngine]:
        return nullcontext(self)

    def stage_rows(self, local: DuckDBEngine, relation: str) -> AbstractContextManager[str]:
        return nullcontext(f"select * from {relation}")

    def list_search_directories(self) -> list[Path]:
        """Return the directories in which a relative path is looked up after the working directory."""
        [(paths,)] = self.fetch_values("select current_setting('file_search_path')")
        return [Path(path) for path in str(paths).split(",") if path]

    def describe(self, select: str) -> list[SourceColumn]:
        columns = []
        for name, full_type_name, *_ in self.fetch_values(f"describe {select}"):
            type_name = remove_enum_values(full_type_name)
            sql = identifier = self.dialect.quote_identifier(name)
            # Grouping and hash() follow a column's collation, which would merge distinct values.
            sql += ' collate "C"' if type_name == "VARCHAR" else ""
            # Rounding makes the seconds independent of how an interval is split into days.
            sql = f"round(epoch({sql}), 6)" if type_name == "INTERVAL" else sql
            columns.append(SourceColumn(name, sql, type_name, get_family(type_name), identifier))
        return columns

    def list_tables(self, *neighbours: Table) -> set[Table]:
        rows = self.fetch_values(
            "select lower(database_name), lower(schema_name), table_name from duckdb_tables()"
        )
        return {
            neighbour.rename(name)
            for neighbour in neighbours
            for database, schema, name in rows
            if (database, schema) == (str(neighbour.database).lower(), neighbour.schema.lower())
        }

    def list_columns(self, tables: Collection[Table]) -> dict[Table, list[str]]:
        return {table: self.get_cursor().sql(f"from {table}").columns for table in tables}

    def is_cheap_to_rescan(self, select: str) -> bool:
        plan = str(self.fetch_values(f"explain (format json) {select}")[0][1])
        return set(re.findall(r'"name": "(\w+)', plan)) <= CHEAP_OPERATORS


def get_family(type_name: str) -> Family:
    """Return the family of a DuckDB type, whose name has no enum values."""
    matches = (family for family, pattern in FAMILY_PATTERNS.items() if re.fullmatch(pattern, type_name))
    return next(matches, Family.OTHER)
