"""Driftline's engines on connections that the dbt adapter opens."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbt.adapters.contracts.connection import Connection, ConnectionState
from dbt.adapters.events.types import SQLQuery
from dbt_common.events.contextvars import get_node_info
from dbt_common.events.functions import fire_event

from driftline.engines.base import Driver, Engine
from driftline.engines.registry import get_engine_type

CONNECTION_NAME = "driftline"


def create_engine(
    connections: Any,
    project_directory: Path | None = None,
    record_sql: Callable[[str], None] = lambda _: None,
) -> Engine:
    """Return the engine of an adapter's connection manager. The caller closes it.

    Its connections are its own: dbt would close one after each model, would log hidden SQL, and would put the
    statements in its transactions.
    """

    def connect() -> Any:
        credentials = connections.profile.credentials
        connection = Connection(connections.TYPE, CONNECTION_NAME, credentials, ConnectionState.INIT)
        return connections.open(connection).handle

    def annotate_sql(sql: str) -> str:
        sql = connections.query_header.add(sql) if connections.query_header else sql
        fire_event(SQLQuery(conn_name=CONNECTION_NAME, sql=sql, node_info=get_node_info()))
        return sql

    driver = Driver(connect, record_sql, annotate_sql, connections.data_type_code_to_name)
    return get_engine_type(connections.TYPE)(driver, project_directory)
