"""Reaches the report tables of PostgreSQL or Spark through the dbt adapter."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from types import SimpleNamespace
from typing import Any

import duckdb
from dbt.adapters.factory import get_adapter_class_by_name

from dbt_driftline.connections import create_engine
from driftline.engines.base import Engine, Table
from driftline.errors import EngineError
from driftline.reporting.tables import REPORT_TABLES, REQUIRED_TABLES


@dataclass(frozen=True)
class Warehouse:
    """Report tables in `schema` of the database that a dbt profile's `credentials` describe."""

    credentials: Any
    schema: str

    @contextmanager
    def connect(self, tables: Collection[str] = REPORT_TABLES) -> Iterator[duckdb.DuckDBPyConnection]:
        """Return an in-memory DuckDB connection with a copy of `tables`, or raise EngineError."""
        with duckdb.connect() as connection:
            with self.open_engine(is_writable=False) as (engine, summary):
                existing_tables = engine.list_tables(summary)
                for name in tables:
                    if name in REQUIRED_TABLES or summary.rename(name) in existing_tables:
                        rows = engine.fetch(f"select * from {summary.rename(name)}")
                        connection.from_arrow(rows).create(name)
            yield connection

    @contextmanager
    def open_engine(self, is_writable: bool) -> Iterator[tuple[Engine, Table]]:
        """Return an engine on a new connection, or raise EngineError."""
        # A connection manager needs only the credentials. A whole adapter would need the parsed project.
        adapter_class: Any = get_adapter_class_by_name(self.credentials.type)
        profile = SimpleNamespace(credentials=self.credentials)
        connections = adapter_class.ConnectionManager(profile, get_context("spawn"))
        engine = create_engine(connections)
        schema_sql = adapter_class.Relation.create(None, self.schema).without_identifier().render()
        try:
            yield engine, Table(None, self.schema, "drift_summary", schema_sql, engine.dialect)
        except EngineError as error:
            raise EngineError(
                f"Cannot {'update' if is_writable else 'read'} the reports in {self.credentials.type} "
                f"schema {self.schema}: {error.summary}\n"
                "`dbt build` writes them. See also --target and --schema."
            ) from error
        finally:
            engine.close()
