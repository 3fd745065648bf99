"""The names of the report tables, and the interface of a location that holds them."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Protocol

from duckdb import DuckDBPyConnection

from driftline.engines.base import Engine, Table
from driftline.package_files import PACKAGE_DIRECTORY

# Named one by one: the work tables hold sampled rows, and a project may build them in the same schema.
REQUIRED_TABLES = (
    "drift_summary",
    "drift_latest",
    "drift_features",
    "drift_distributions",
    "drift_drivers",
    "drift_alerts",
    "drift_segments",
    "drift_performance",
    "drift_columns",
    "drift_splits",
    "drift_weights",
)
# A database that an earlier release wrote lacks the other report models until its next run.
OPTIONAL_TABLES = tuple(
    file.stem
    for file in sorted(PACKAGE_DIRECTORY.glob("models/reports/*.sql"))
    if file.stem not in REQUIRED_TABLES
)
REPORT_TABLES = (*OPTIONAL_TABLES, *REQUIRED_TABLES)


class ReportLocation(Protocol):
    """A schema that holds the report tables."""

    def connect(self, tables: Collection[str] = REPORT_TABLES) -> AbstractContextManager[DuckDBPyConnection]:
        """Return a DuckDB connection on which each of `tables` that exists has its unqualified name."""

    def open_engine(self, is_writable: bool) -> AbstractContextManager[tuple[Engine, Table]]:
        """Return the engine that holds the reports, and the location of drift_summary in it."""


def list_report_tables(connection: DuckDBPyConnection) -> list[str]:
    """Return the report tables that exist in the connection's current schema."""
    rows = connection.execute(
        """select table_name from duckdb_tables()
           where database_name = current_database() and lower(schema_name) = lower(current_schema())"""
    ).fetchall()
    return [table for table in REPORT_TABLES if (table,) in rows]
