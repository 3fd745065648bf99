"""Driftline's engines on dbt's connections, of which each thread has its own."""

import contextvars
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
from dbt_common.exceptions import DbtBaseException

from driftline.engines.base import HEARTBEAT_SECONDS, Engine, Table
from driftline.engines.cursors import read_cursor
from driftline.engines.duckdb import DuckDBConnection, DuckDBEngine
from driftline.engines.postgres import PostgresEngine
from driftline.engines.spark import SparkEngine
from driftline.errors import EngineError

ERROR_HEADING = re.compile(r"^\s*(Runtime|Database) Error\s*")


class AdapterConnection:
    """Sends statements through a dbt adapter's connection manager, outside dbt's own transactions."""

    def __init__(self, connections: Any, record_sql: Callable[[str], None]) -> None:
        self.connections, self.record_sql = connections, record_sql

    def execute(self, sql: str) -> None:
        """Execute a statement."""
        with self._guard_statement(sql):
            self.connections.execute(sql, auto_begin=False)

    def fetch(self, sql: str) -> pa.Table:
        """Return the result of a query."""
        with self._guard_statement(sql):
            _, cursor = self.connections.add_query(sql, auto_begin=False)
            return read_cursor(cursor, self.connections.data_type_code_to_name)

    @contextmanager
    def _guard_statement(self, sql: str) -> Iterator[None]:
        self.record_sql(sql)
        try:
            yield
        except DbtBaseException as error:
            raise EngineError(ERROR_HEADING.sub("", str(getattr(error, "msg", error)))) from error
        except Exception as error:
            # Spark runs a query when its rows are fetched, which is outside the adapter's error handling.
            if type(error).__module__.startswith(("pyspark", "py4j")):
                raise EngineError(str(error)) from error
            raise


@contextmanager
def _open_session(connections: Any) -> Iterator[None]:
    connections.set_connection_name("driftline_scan")
    try:
        yield
    finally:
        connections.release()


def create_engine(connections: Any, record_sql: Callable[[str], None] = lambda _: None) -> Engine:
    """Return the engine on the connection manager of a DuckDB, PostgreSQL or Spark adapter."""
    if connections.TYPE == "duckdb":
        return DuckDBEngine(
            DuckDBConnection(
                lambda: connections.get_thread_connection().handle.cursor(),
                partial(_open_session, connections),
                record_sql,
            )
        )
    engine_type = PostgresEngine if connections.TYPE == "postgres" else SparkEngine
    return engine_type(AdapterConnection(connections, record_sql))


@contextmanager
def hold_run_lock(adapter: Any, engine: Engine, table: Table) -> Iterator[None]:
    """Hold the engine's lock on a thread of its own, because dbt closes each model's connection."""
    acquired: Future[None] = Future()
    finished = threading.Event()

    def hold() -> None:
        try:
            with adapter.connection_named("driftline_lock"), engine.hold_lock(table):
                acquired.set_result(None)
                while not finished.wait(HEARTBEAT_SECONDS):
                    engine.renew_lock()
        except Exception as error:
            # After that, the engine notices a lost lock when it next writes.
            if not acquired.done():
                acquired.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[hold], daemon=True)
    thread.start()
    try:
        acquired.result()
        yield
    finally:
        finished.set()
        thread.join()
