"""What a run needs from a database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Protocol, Self

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.config.source_columns import SourceColumn
from driftline.engines.dialects import Dialect
from driftline.engines.hidden_sql import HiddenSql

# How often a run renews its lock.
HEARTBEAT_SECONDS = 5

# Appends the rows of some selects to a table that is being built. Each select adds all its rows or none.
type Appender = Callable[[Sequence[str]], None]


class Connection(Protocol):
    """The calling thread's connection. Both methods raise EngineError, and log `sql` as it is given."""

    hidden_sql: HiddenSql

    def execute(self, sql: str) -> None: ...

    def fetch(self, sql: str) -> pa.Table: ...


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


def name_staged_table(name: str) -> str:
    """Return the name under which a remote engine builds a table before it replaces the old one."""
    return f"{name}__next"


class Engine(ABC):
    """Describes users' relations, and reads and writes the package's own tables."""

    dialect: ClassVar[Dialect]
    # Statements that begin each write transaction.
    transaction_settings: ClassVar[tuple[str, ...]] = ()
    # How many of a monitor's scans are appended to a table in one call.
    scans_per_append: ClassVar[int] = 1

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @abstractmethod
    def prepare_session(self, project_directory: Path | None) -> None:
        """Make the connection's results independent of the machine's settings."""

    @abstractmethod
    def describe(self, select: str) -> list[SourceColumn]:
        """Return the columns of a select without running it."""

    @abstractmethod
    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        """Return the expression for a leaf of a struct, or for a leaf of JSON as text."""

    @abstractmethod
    def list_tables(self, table: Table) -> set[str]:
        """Return the names of the tables in the schema of `table`, which need not exist."""

    def is_cheap_to_rescan(self, select: str) -> bool:
        """Return whether reading a select once per feature costs less than materializing it."""
        return False

    @abstractmethod
    def read_table(self, table: str) -> DuckDBPyRelation:
        """Return a work table for a Python model."""

    @abstractmethod
    def write_table(self, table: Table, rows: pa.Table) -> None:
        """Replace a work table with a Python model's result."""

    @abstractmethod
    def build_table(
        self, table: Table, first_select: str, is_durable: bool = False
    ) -> AbstractContextManager[Appender]:
        """Replace a table with the rows of `first_select`, which may read it, and with the rows appended.

        A table that is not durable may lose its rows when the server crashes.
        """

    def run_tasks(self, tasks: Sequence[Callable[[], None]]) -> None:
        """Call independent functions that use this engine, concurrently if the engine gains by it."""
        for task in tasks:
            task()

    def hold_lock(self, table: Table) -> AbstractContextManager[None]:
        """Keep other runs out of the schema of `table`, or raise EngineError if one is in progress."""
        return nullcontext()

    def renew_lock(self) -> None:  # noqa: B027
        """Extend a lock that would otherwise expire."""

    def hide_sql(self, sql: str) -> str:
        """Return a placeholder for SQL that holds masked values. Only this engine's statements can use it."""
        return self.connection.hidden_sql.hide_part(sql)

    def fetch_values(self, sql: str) -> list[tuple[object, ...]]:
        """Return the rows of a small result."""
        return [tuple(row.values()) for row in self.connection.fetch(sql).to_pylist()]

    def get_version(self) -> str:
        """Return the engine's version. Hash functions may differ between versions."""
        return str(self.fetch_values("select version()")[0][0])

    def create_table(self, table: Table, column_types: Mapping[str, str]) -> None:
        """Create an empty table."""
        self.execute_atomically(
            f"create table {table} ({self.dialect.render_column_definitions(column_types)})"
        )

    def add_columns(self, table: Table, column_types: Mapping[str, str]) -> None:
        """Add columns, which are NULL in the existing rows."""
        for name, type_name in column_types.items():
            definition = self.dialect.render_column_definitions({name: type_name})
            self.execute_atomically(f"alter table {table} add column {definition}")

    def replace_rows(self, table: Table, columns: Sequence[str], select: str, is_replaced: str) -> None:
        """Atomically delete the rows for which `is_replaced` holds, and insert the rows of `select`.

        The condition calls the table `stored` and the new rows `drift_fresh`.
        """
        self.execute_atomically(
            f"create temporary table drift_fresh as {select}",
            f"delete from {table} as stored where {is_replaced}",
            f"insert into {table} ({', '.join(columns)}) select * from drift_fresh",
            "drop table drift_fresh",
        )

    def erase_old_versions(self, table: Table, columns: Sequence[str]) -> None:  # noqa: B027
        """Remove any copy that the engine keeps of rows that were replaced."""

    def execute_atomically(self, *statements: str) -> None:
        """Execute the statements in one transaction, whatever the profile says about autocommit."""
        with self._open_transaction():
            for statement in (*self.transaction_settings, *statements):
                self.connection.execute(statement)

    @contextmanager
    def _open_transaction(self) -> Iterator[None]:
        self.connection.execute("begin")
        try:
            yield
        except Exception:
            self.connection.execute("rollback")
            raise
        self.connection.execute("commit")
