"""Opens the report tables of a DuckDB file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from driftline.engines.base import Engine, Table
from driftline.engines.dialects import DUCKDB
from driftline.engines.duckdb import DuckDBEngine
from driftline.errors import InputError
from driftline.reporting.tables import REPORT_TABLES, REQUIRED_TABLES


@dataclass(frozen=True)
class DatabaseFile:
    """Report tables in a DuckDB file. `schema` defaults to the only schema that has them."""

    path: Path
    schema: str | None = None

    @contextmanager
    def connect(self, tables: Collection[str] = REPORT_TABLES) -> Iterator[duckdb.DuckDBPyConnection]:
        """Return a connection whose current schema holds the report tables, or raise InputError."""
        with duckdb.connect() as connection:
            self._attach_file(connection, is_writable=False)
            connection.execute(f"use reports.{DUCKDB.quote_identifier(self._find_schema(connection))}")
            yield connection

    @contextmanager
    def open_engine(self, is_writable: bool) -> Iterator[tuple[Engine, Table]]:
        """Return an engine on the file, or raise InputError. A writable one holds the file's lock."""
        with duckdb.connect() as connection:
            self._attach_file(connection, is_writable)
            schema = self._find_schema(connection)
            if is_writable and schema == "main" and not self._has_other_tables(connection):
                raise InputError(
                    f"{self.path} is a copy from `driftline export`, so the next export would discard "
                    "what is written to it. Name the database that dbt builds."
                )
            schema_sql = f"reports.{DUCKDB.quote_identifier(schema)}"
            engine = DuckDBEngine.from_connection(connection)
            yield engine, Table("reports", schema, "drift_summary", schema_sql, DUCKDB)

    @staticmethod
    def _has_other_tables(connection: duckdb.DuckDBPyConnection) -> bool:
        rows = connection.execute("select table_name from duckdb_tables() where database_name = 'reports'")
        return any(name not in REPORT_TABLES for (name,) in rows.fetchall())

    def _attach_file(self, connection: duckdb.DuckDBPyConnection, is_writable: bool) -> None:
        if not self.path.is_file():
            raise InputError(f"There is no database at {self.path}. `dbt build` writes the reports.")
        options = "type duckdb" if is_writable else "type duckdb, read_only"
        try:
            connection.execute(f"attach {DUCKDB.quote_literal(self.path)} as reports ({options})")
        except duckdb.Error as error:
            if "lock" in str(error).replace(str(self.path.resolve()), ""):
                raise InputError(
                    f"Another program has {self.path} open{'' if is_writable else ' for writing'}. "
                    "Let dbt finish or close the program, then try again. "
                    "Give BI tools a copy from `driftline export`."
                ) from error
            raise InputError(f"Cannot read {self.path} as a DuckDB database: {error}") from error

    def _find_schema(self, connection: duckdb.DuckDBPyConnection) -> str:
        rows = connection.execute(
            """select schema_name, list(table_name) from duckdb_tables() where database_name = 'reports'
               group by schema_name having bool_or(table_name = 'drift_summary') order by schema_name"""
        ).fetchall()
        tables_by_schema: dict[str, list[str]] = {schema.lower(): tables for schema, tables in rows}
        schemas = ", ".join(tables_by_schema)
        if not tables_by_schema:
            raise InputError(f"{self.path} has no drift reports. Set drift_monitors and run `dbt build`.")
        if self.schema is None and len(tables_by_schema) > 1:
            raise InputError(f"{self.path} has reports in {schemas}. Choose one with --schema.")
        schema = (self.schema or next(iter(tables_by_schema))).lower()
        if schema not in tables_by_schema:
            raise InputError(
                f"{self.path} has no drift reports in schema {schema}, only in {schemas}. "
                "Run `dbt build` for this target, or pass --schema."
            )
        if missing := [table for table in REQUIRED_TABLES if table not in tables_by_schema[schema]]:
            raise InputError(f"{self.path} lacks {', '.join(missing)}. Run `dbt build` to completion.")
        return schema
