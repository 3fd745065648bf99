"""DuckDB. Its file lock keeps a second run out."""

import os
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from driftline.config.source_columns import Family, SourceColumn, remove_enum_values
from driftline.engines.base import Appender, Engine, Table
from driftline.engines.dialects import DUCKDB
from driftline.engines.hidden_sql import HiddenSql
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
# Each scan holds memory of its own, and a large one uses every core anyway.
MAX_CONCURRENT_TASKS = 4
# A plan of only these operators reads one column at a time, in no memory.
CHEAP_OPERATORS = {"PROJECTION", "FILTER", "SEQ_SCAN", "PARQUET_SCAN", "READ_PARQUET"}


class DuckDBConnection:
    """Each thread has a cursor of its own. `open_session` gives the calling thread one."""

    def __init__(
        self,
        get_cursor: Callable[[], DuckDBPyConnection],
        open_session: Callable[[], AbstractContextManager[object]],
        log_sql: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.get_cursor, self.open_session, self.log_sql = get_cursor, open_session, log_sql
        self.hidden_sql = HiddenSql()

    @classmethod
    def from_connection(cls, connection: DuckDBPyConnection) -> Self:
        """Return `connection`, with duplicates of it for other threads."""
        thread_state = threading.local()

        def open_session() -> DuckDBPyConnection:
            thread_state.cursor = cursor = connection.cursor()
            return cursor

        return cls(lambda: getattr(thread_state, "cursor", connection), open_session)

    def execute(self, sql: str) -> None:
        """Execute a statement."""
        with self._guard_statement(sql):
            self.get_cursor().execute(self.hidden_sql.reveal_parts(sql))

    def fetch(self, sql: str) -> pa.Table:
        """Return the result of a query."""
        with self._guard_statement(sql):
            return self.get_cursor().sql(self.hidden_sql.reveal_parts(sql)).to_arrow_table()

    @contextmanager
    def _guard_statement(self, sql: str) -> Iterator[None]:
        self.log_sql(sql)
        try:
            yield
        except duckdb.Error as error:
            raise EngineError(str(error)) from error


class DuckDBEngine(Engine):
    """Runs in this process, so Python models read its tables in place."""

    dialect = DUCKDB
    connection: DuckDBConnection
    _session_sql = ""

    def prepare_session(self, project_directory: Path | None) -> None:
        if not self._session_sql:
            statements = ["set session timezone = 'UTC'"]
            if project_directory:
                paths = ",".join(
                    dict.fromkeys(map(str, [*self.list_search_directories(), project_directory]))
                )
                statements.append(f"set session file_search_path = {self.dialect.quote_literal(paths)}")
            self._session_sql = "; ".join(statements)
        self.connection.execute(self._session_sql)

    def run_tasks(self, tasks: Sequence[Callable[[], None]]) -> None:
        # DuckDB plans a statement on one thread, and also reads each row group of a file on one.
        thread_count = min(len(tasks), os.process_cpu_count() or 1, MAX_CONCURRENT_TASKS)
        if thread_count < 2:
            return super().run_tasks(tasks)
        pending, cursors = deque(tasks), []

        def run_pending() -> None:
            with self.connection.open_session():
                cursors.append(self.connection.get_cursor())
                self.connection.execute(self._session_sql)
                for task in _pop_all(pending):
                    task()

        with ThreadPoolExecutor(thread_count) as executor:
            try:
                for future in [executor.submit(copy_context().run, run_pending) for _ in range(thread_count)]:
                    future.result()
            except KeyboardInterrupt:
                pending.clear()
                for cursor in cursors:
                    with suppress(duckdb.ConnectionException):
                        cursor.interrupt()
                raise

    def list_search_directories(self) -> list[Path]:
        """Return the directories in which a relative path is looked up after the working directory."""
        [(paths,)] = self.fetch_values("select current_setting('file_search_path')")
        return [Path(path) for path in str(paths).split(",") if path]

    def describe(self, select: str) -> list[SourceColumn]:
        columns = []
        for row in self.connection.fetch(f"describe {select}").to_pylist():
            name, type_name = row["column_name"], remove_enum_values(row["column_type"])
            sql = identifier = self.dialect.quote_identifier(name)
            # Grouping and hash() follow a column's collation, which would merge distinct values.
            sql += ' collate "C"' if type_name == "VARCHAR" else ""
            # Rounding makes the seconds independent of how an interval is split into days.
            sql = f"round(epoch({sql}), 6)" if type_name == "INTERVAL" else sql
            columns.append(SourceColumn(name, sql, type_name, get_family(type_name), identifier))
        return columns

    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        path = ".".join(map(self.dialect.quote_identifier, keys))
        if column.type.startswith("STRUCT"):
            return f"{column.identifier}.{path}"
        extracted = f"json_extract_string({column.identifier}, {self.dialect.quote_literal(f'$.{path}')})"
        return f"case when json_valid({column.identifier}) then {extracted} end"

    def list_tables(self, table: Table) -> set[str]:
        database, schema = map(self.dialect.quote_literal, (table.database, table.schema))
        rows = self.fetch_values(
            "select table_name from duckdb_tables() "
            f"where lower(database_name) = lower({database}) and lower(schema_name) = lower({schema})"
        )
        return {str(name) for (name,) in rows}

    def is_cheap_to_rescan(self, select: str) -> bool:
        plan = str(self.fetch_values(f"explain (format json) {select}")[0][1])
        return set(re.findall(r'"name": "(\w+)', plan)) <= CHEAP_OPERATORS

    def read_table(self, table: str) -> DuckDBPyRelation:
        return self.connection.get_cursor().sql(f"select * from {table}")

    def write_table(self, table: Table, rows: pa.Table) -> None:
        cursor = self.connection.get_cursor()
        cursor.register("drift_result", rows)
        try:
            self.connection.execute(f"create or replace table {table} as select * from drift_result")
        finally:
            cursor.unregister("drift_result")

    @contextmanager
    def build_table(self, table: Table, first_select: str, is_durable: bool = False) -> Iterator[Appender]:
        self.connection.execute(f"create or replace table {table} as {first_select}")
        yield lambda selects: self.execute_atomically(
            *(f"insert into {table} {select}" for select in selects)
        )


def get_family(type_name: str) -> Family:
    """Return the family of a DuckDB type, whose name has no enum values."""
    matches = (family for family, pattern in FAMILY_PATTERNS.items() if re.fullmatch(pattern, type_name))
    return next(matches, Family.OTHER)


def _pop_all[T](items: deque[T]) -> Iterator[T]:
    """Yield the items that no other thread has taken."""
    with suppress(IndexError):
        while True:
            yield items.popleft()
