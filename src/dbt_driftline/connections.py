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
from dbt.adapters.events.types import SQLQuery
from dbt_common.events.contextvars import get_node_info
from dbt_common.events.functions import fire_event
from dbt_common.exceptions import DbtBaseException

from driftline.engines.base import HEARTBEAT_SECONDS, Engine, Table
from driftline.engines.cursors import read_cursor
from driftline.engines.duckdb import DuckDBConnection, DuckDBEngine
from driftline.engines.hidden_sql import HiddenSql
from driftline.engines.postgres import PostgresEngine
from driftline.engines.spark import SparkEngine
from driftline.errors import EngineError

ERROR_HEADING = re.compile(r"^\s*(Runtime|Database) Error\s*")
DRIVER_MODULES = ("psycopg2", "py4j", "pyhive", "pyodbc", "pyspark")


class AdapterConnection:
    """Sends statements on a dbt adapter's connection, outside dbt's own transactions.

    The adapter's own methods would log hidden SQL, and the values that an engine quotes in its errors.
    """

    def __init__(self, connections: Any, record_sql: Callable[[str], None]) -> None:
        self.connections, self.record_sql, self.hidden_sql = connections, record_sql, HiddenSql()

    def execute(self, sql: str) -> None:
        """Execute a statement."""
        with _translate_errors():
            self.send_statement(sql)

    def fetch(self, sql: str) -> pa.Table:
        """Return the result of a query."""
        # Spark runs a query when its rows are fetched.
        with _translate_errors():
            return read_cursor(self.send_statement(sql), self.connections.data_type_code_to_name)

    def send_statement(self, sql: str) -> Any:
        """Log a statement, execute it with dbt's query comment, and return its cursor."""
        self.record_sql(sql)
        connection, header = self.connections.get_thread_connection(), self.connections.query_header
        sql = header.add(sql) if header else sql
        fire_event(SQLQuery(conn_name=connection.name, sql=sql, node_info=get_node_info()))
        cursor = connection.handle.cursor()
        cursor.execute(self.hidden_sql.reveal_parts(sql))
        return cursor


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except DbtBaseException as error:
        raise EngineError(ERROR_HEADING.sub("", str(getattr(error, "msg", error)))) from error
    except Exception as error:
        if type(error).__module__.startswith(DRIVER_MODULES):
            raise EngineError(str(error).strip()) from error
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
