"""What a run needs from the user's database: descriptions, scans, stored tables and a lock."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pyarrow as pa

from driftline.config.source_columns import SourceColumn
from driftline.engines.dialects import Dialect
from driftline.engines.hidden_sql import HiddenSql

if TYPE_CHECKING:
    from driftline.engines.duckdb import DuckDBEngine


@dataclass(frozen=True)
class Driver:
    """How a host connects to an engine, and logs its statements."""

    # Opens a DB-API connection.
    connect: Callable[[], Any]
    # Receives each statement, with placeholders for masked values.
    record_sql: Callable[[str], None] = lambda _: None
    # Logs a statement that goes to a server, and returns it with the host's query comment.
    annotate_sql: Callable[[str], str] = lambda sql: sql
    # Returns the name of a type code in a cursor's description.
    get_type_name: Callable[[Any], str] = str


@dataclass(frozen=True)
class Table:
    """A table's location. `schema_sql` is its quoted and qualified schema."""

    database: str | None
    schema: str
    name: str
    schema_sql: str
    dialect: Dialect

    def __str__(self) -> str:
        return f"{self.schema_sql}.{self.dialect.quote_identifier(self.name)}"

    def rename(self, name: str) -> Self:
        """Return the table called `name` in the same schema."""
        return replace(self, name=name)


class Engine(ABC):
    """Any thread may call any method. A statement that the database rejects raises EngineError."""

    dialect: ClassVar[Dialect]
    # The most characters of literals that one statement should carry.
    max_literal_length: ClassVar[int] = 128_000_000
    max_concurrent_tasks: ClassVar[int] = 1

    def __init__(self, driver: Driver, project_directory: Path | None = None) -> None:
        self.driver, self.project_directory = driver, project_directory
        self.statement_count = 0
        self._hidden_sql, self._executor = HiddenSql(), ThreadPoolExecutor(self.max_concurrent_tasks)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Wait for the engine's tasks. A subclass then closes its connections."""
        self._executor.shutdown()

    @abstractmethod
    def interrupt(self) -> None:
        """Cancel the statements that other threads are running."""

    @abstractmethod
    def execute(self, *statements: str) -> None:
        """Execute statements that write, in one transaction if the engine has transactions."""

    @abstractmethod
    def fetch(self, sql: str) -> pa.Table:
        """Return the result of a query."""

    @abstractmethod
    def fetch_values(self, sql: str) -> list[tuple[Any, ...]]:
        """Return the rows of a small result."""

    @abstractmethod
    def describe(self, select: str) -> list[SourceColumn]:
        """Return the columns of a select without running it."""

    @abstractmethod
    def list_tables(self, *neighbours: Table) -> set[Table]:
        """Return the tables in the schemas of `neighbours`. Neither those nor their schemas need exist."""

    @abstractmethod
    def list_columns(self, tables: Collection[Table]) -> dict[Table, list[str]]:
        """Return the column names of tables that exist."""

    @abstractmethod
    def open_local_engine(self, get_directory: Callable[[], Path]) -> AbstractContextManager[DuckDBEngine]:
        """Return the DuckDB for a run's work tables, which spills to the directory from `get_directory`."""

    @abstractmethod
    def stage_rows(self, local: DuckDBEngine, relation: str) -> AbstractContextManager[str]:
        """Return a select, for use in this engine's statements, of a relation of the local DuckDB."""

    def is_cheap_to_rescan(self, select: str) -> bool:
        """Return whether reading a select once per feature costs less than materializing it."""
        return False

    def prepare_scan(self) -> None:  # noqa: B027
        """Tune the calling thread's connection for a scan of the user's tables."""

    def run_tasks(self, tasks: Sequence[Callable[[], None]]) -> None:
        """Call independent functions that use this engine, up to `max_concurrent_tasks` at a time."""
        if min(len(tasks), self.max_concurrent_tasks) < 2:
            for task in tasks:
                task()
            return
        futures = [self._executor.submit(copy_context().run, task) for task in tasks]
        try:
            for future in futures:
                future.result()
        except KeyboardInterrupt:
            self._executor.shutdown(wait=False, cancel_futures=True)
            self.interrupt()
            raise

    def hold_lock(self, neighbour: Table) -> AbstractContextManager[None]:
        """Keep other processes out of the schema of `neighbour`, or raise EngineError if one is in it."""
        return nullcontext()

    def hide_sql(self, sql: str) -> str:
        """Return a placeholder for SQL that holds masked values. Only this engine's statements can use it."""
        return self._hidden_sql.hide_part(sql)

    def get_version(self) -> str:
        """Return the engine's version. Hash functions may differ between versions."""
        return str(self.fetch_values("select version()")[0][0])

    def has_table(self, table: Table) -> bool:
        """Return whether a table exists."""
        return table in self.list_tables(table)

    def create_table(self, table: Table, column_types: Mapping[str, str]) -> None:
        """Create an empty table."""
        self.execute(f"create table {table} ({self.dialect.render_column_definitions(column_types)})")

    def add_columns(self, table: Table, column_types: Mapping[str, str]) -> None:
        """Add columns, which are NULL in the existing rows."""
        for name, type_name in column_types.items():
            definition = self.dialect.render_column_definitions({name: type_name})
            self.execute(f"alter table {table} add column {definition}")

    def drop_tables(self, tables: Iterable[Table]) -> None:
        """Drop tables, if they exist."""
        if statements := [f"drop table if exists {table}" for table in tables]:
            self.execute(*statements)

    def replace_rows(self, table: Table, columns: Sequence[str], select: str, is_replaced: str) -> None:
        """Atomically delete the rows for which `is_replaced` holds, and insert the rows of `select`.

        `select` does not read the table.
        """
        self.execute(*_render_replacement(table, columns, select, is_replaced))

    def rewrite_rows(self, table: Table, columns: Sequence[str], select: str, is_replaced: str) -> None:
        """Like `replace_rows`, for a `select` that reads the table. No copy of the old rows remains."""
        self.execute(
            f"create temporary table drift_rewritten as {select}",
            *_render_replacement(table, columns, "select * from drift_rewritten", is_replaced),
            "drop table drift_rewritten",
        )

    def record_statement(self, sql: str) -> None:
        self.statement_count += 1
        self.driver.record_sql(sql)


def _render_replacement(table: Table, columns: Sequence[str], select: str, is_replaced: str) -> list[str]:
    insert = f"insert into {table} ({', '.join(columns)}) {select}"
    return [insert] if is_replaced == "false" else [f"delete from {table} where {is_replaced}", insert]
