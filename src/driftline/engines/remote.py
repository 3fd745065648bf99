"""What engines outside this process share: a pool of connections, uploads as JSON, and the lease."""

import json
import math
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

import duckdb
import pyarrow as pa

from driftline.engines.base import Driver, Engine, Table
from driftline.engines.cursors import read_cursor
from driftline.engines.duckdb import DuckDBEngine
from driftline.engines.lease import Lease, LeaseStore
from driftline.errors import EngineError

SQL_TYPES = {"VARCHAR": "text"}


class RemoteEngine(Engine, LeaseStore):
    """No statement depends on the state of its session, so a connection can be replaced at any time."""

    # The modules whose exceptions are the database's errors.
    driver_modules: ClassVar[tuple[str, ...]]

    def __init__(self, driver: Driver, project_directory: Path | None = None) -> None:
        super().__init__(driver, project_directory)
        self.lease: Lease | None = None
        self._idle_connections: deque[Any] = deque()
        self._busy_connections: set[Any] = set()

    @abstractmethod
    def _prepare_connection(self, connection: Any) -> None:
        """Configure a new connection."""

    @abstractmethod
    def _select_json_rows(self, literal: str, column_types: Mapping[str, str]) -> str:
        """Return a select of the objects in a JSON array."""

    def _is_dropped(self, connection: Any) -> bool:
        """Return whether the server has closed an idle connection."""
        return False

    def close(self) -> None:
        super().close()
        while self._idle_connections:
            self._idle_connections.pop().close()

    def interrupt(self) -> None:
        for connection in list(self._busy_connections):
            connection.cancel()

    def fetch(self, sql: str) -> pa.Table:
        with self._open_connection() as connection:
            return read_cursor(self._send_query(connection, sql), self.driver.get_type_name)

    def fetch_values(self, sql: str) -> list[tuple[Any, ...]]:
        with self._open_connection() as connection:
            return list(map(tuple, self._send_query(connection, sql).fetchall()))

    def _send_query(self, connection: Any, sql: str) -> Any:
        """Send a statement whose result is read, and return its cursor."""
        return self.send_statement(connection, sql)

    def send_statement(self, connection: Any, sql: str) -> Any:
        """Log a statement, send it in one round trip, and return its cursor."""
        self.record_statement(sql)
        cursor = connection.cursor()
        cursor.execute(self._hidden_sql.reveal_parts(self.driver.annotate_sql(sql)))
        return cursor

    @contextmanager
    def _open_connection(self) -> Iterator[Any]:
        """Lend a connection to the calling thread. One that has seen an error is closed."""
        try:
            connection = self._take_connection()
            self._busy_connections.add(connection)
            try:
                yield connection
            except BaseException:
                connection.close()
                raise
            finally:
                self._busy_connections.remove(connection)
            self._idle_connections.append(connection)
        except Exception as error:
            if type(error).__module__.startswith(self.driver_modules):
                raise EngineError(str(getattr(error, "msg", error)).strip()) from error
            raise

    def _take_connection(self) -> Any:
        with suppress(IndexError):
            while self._is_dropped(connection := self._idle_connections.pop()):
                connection.close()
            return connection
        self._prepare_connection(connection := self.driver.connect())
        return connection

    @contextmanager
    def hold_lock(self, neighbour: Table) -> Iterator[None]:
        lease = Lease(self, neighbour)
        with lease.hold_lease():
            self.lease = lease
            try:
                yield
            finally:
                self.lease = None

    @contextmanager
    def open_local_engine(self, get_directory: Callable[[], Path]) -> Iterator[DuckDBEngine]:
        with (
            closing(duckdb.connect(config={"temp_directory": str(get_directory() / "duckdb")})) as connection,
            DuckDBEngine(replace(self.driver, connect=connection.cursor)) as local,
        ):
            yield local

    def _list_upload_selects(self, local: DuckDBEngine, relation: str) -> list[str]:
        """Return selects that together have the rows of a local relation. The rows reach no log."""
        rows = local.get_cursor().sql(f"from {relation}")
        column_types = {
            name: SQL_TYPES.get(str(each), str(each).lower())
            for name, each in zip(rows.columns, rows.types, strict=True)
        }
        documents = [_serialize_row(rows.columns, row) for row in rows.fetchall()]
        batches: list[list[str]] = [[]]
        length = 0
        for document in documents:
            if (length := length + len(document)) > self.max_literal_length:
                batches.append([])
                length = len(document)
            batches[-1].append(document)
        literals = (self.dialect.quote_literal(f"[{','.join(batch)}]") for batch in batches)
        return [self._select_json_rows(self.hide_sql(literal), column_types) for literal in literals]


def _serialize_row(names: Sequence[str], values: Sequence[object]) -> str:
    return json.dumps(
        {name: _to_json(value) for name, value in zip(names, values, strict=True) if value is not None}
    )


def _to_json(value: object) -> object:
    """JSON has no timestamps and no infinity, but the engines parse both from text."""
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value.isoformat() if isinstance(value, datetime) else value
