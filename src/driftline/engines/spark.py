"""Spark 4, on plain Parquet tables, which have no transactions and no `delete`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

from driftline.config.durations import DAY_SECONDS
from driftline.config.source_columns import Family, SourceColumn
from driftline.engines.base import Appender, Table, name_staged_table
from driftline.engines.dialects import SPARK
from driftline.engines.remote import RemoteEngine
from driftline.engines.spark_lease import Lease

FAMILIES = {
    **dict.fromkeys(["tinyint", "smallint", "int", "bigint"], Family.INTEGER),
    **dict.fromkeys(["double", "decimal"], Family.DOUBLE),
    **dict.fromkeys(["timestamp_ntz", "date"], Family.TIME),
    "float": Family.FLOAT,
    "boolean": Family.BOOLEAN,
    "timestamp": Family.ZONED_TIME,
}
TEXT_TYPES = ("string", "varchar", "char", "void")
# Several selects in one statement keep a cluster busy.
SELECTS_PER_STATEMENT = 8


class SparkEngine(RemoteEngine):
    """A table gets its new rows in one metastore operation, after they are completely written."""

    dialect = SPARK
    scans_per_append = SELECTS_PER_STATEMENT
    lease: Lease | None = None

    def prepare_session(self, project_directory: Path | None) -> None:
        # To infer filters from a hash of n renamed columns, the planner would enumerate 2^n forms of it.
        # The user's models share the session, so no setting that changes results is touched.
        self.connection.execute("set spark.sql.constraintPropagation.enabled = false")

    def describe(self, select: str) -> list[SourceColumn]:
        columns = []
        for name, type_name, _ in self.fetch_values(f"describe query {select}"):
            base_type = re.split(r"\W", str(type_name))[0]
            sql = identifier = self.dialect.quote_identifier(str(name))
            # As text, a map can be hashed and grouped. The cast also resets a column's collation.
            sql = sql if base_type in FAMILIES else f"cast({sql} as string collate UTF8_BINARY)"
            family = FAMILIES.get(base_type, Family.TEXT if base_type in TEXT_TYPES else Family.OTHER)
            if seconds := _render_interval_seconds(identifier, str(type_name)):
                sql, family = seconds, Family.DOUBLE
            columns.append(SourceColumn(str(name), sql, str(type_name), family, identifier))
        return columns

    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        if column.type.startswith(("struct", "map")):
            return ".".join([column.identifier, *map(self.dialect.quote_identifier, keys)])
        path = self.dialect.quote_literal("$" + "".join(f"['{key}']" for key in keys))
        return f"get_json_object({column.sql}, {path})"

    def list_tables(self, table: Table) -> set[str]:
        if not self.fetch_values(f"show schemas like {self.dialect.quote_literal(table.schema)}"):
            return set()
        rows = self.fetch_values(f"show tables in {table.schema_sql}")
        return {str(name) for _, name, is_temporary in rows if not is_temporary}

    def execute_atomically(self, *statements: str) -> None:
        if self.lease:
            self.lease.verify()
        for statement in statements:
            self.connection.execute(statement)

    def create_table(self, table: Table, column_types: Mapping[str, str]) -> None:
        # With `create table as`, a kill would leave files that no table owns, which block the next attempt.
        definitions = self.dialect.render_column_definitions(column_types)
        self.execute_atomically(f"create table {table} ({definitions}) using parquet")

    @contextmanager
    def build_table(self, table: Table, first_select: str, is_durable: bool = False) -> Iterator[Appender]:
        staged = table.rename(name_staged_table(table.name))

        def append(selects: Sequence[str]) -> None:
            for batch in batched(selects, SELECTS_PER_STATEMENT, strict=False):
                union = "\n) union all (".join(batch)
                self.connection.execute(f"insert into {staged} select * from (({union}\n))")

        self.connection.execute(f"drop table if exists {staged}")
        column_types = {column.name: column.type for column in self.describe(first_select)}
        self.create_table(staged, column_types)
        if first_select.strip() != self.dialect.select_empty(column_types):
            append([first_select])
        yield append
        self.execute_atomically(f"drop table if exists {table}", f"alter table {staged} rename to {table}")

    def replace_rows(self, table: Table, columns: Sequence[str], select: str, is_replaced: str) -> None:
        # A report has two directories. The one that is not in use is written, and then takes over.
        is_first_in_use = self._get_location(f"table extended {table}").endswith(".a")
        schema_location = self._get_location(f"schema {table.schema_sql}")
        spare = self.dialect.quote_literal(
            f"{schema_location}/{table.name}.{'b' if is_first_in_use else 'a'}"
        )
        self.execute_atomically(
            f"""insert overwrite directory {spare} using parquet
            with drift_fresh as ({select})
            select {", ".join(columns)} from {table} as stored where not coalesce({is_replaced}, false)
            union all
            select * from drift_fresh"""
        )
        self.execute_atomically(f"alter table {table} set location {spare}")

    def erase_old_versions(self, table: Table, columns: Sequence[str]) -> None:
        self.replace_rows(table, columns, f"select {', '.join(columns)} from {table} where false", "false")

    def select_json_rows(self, literal: str, column_types: Mapping[str, str]) -> str:
        schema = f"array<struct<{self.dialect.render_column_definitions(column_types)}>>"
        quoted_schema = self.dialect.quote_literal(schema)
        return f"select inline(from_json({literal}, {quoted_schema}, map('mode', 'FAILFAST')))"

    @contextmanager
    def hold_lock(self, table: Table) -> Iterator[None]:
        lease = Lease(self, table.rename("drift_lock"))
        lease.acquire()
        self.lease = lease
        try:
            yield
        finally:
            self.lease = None
            lease.release()

    def renew_lock(self) -> None:
        if self.lease:
            self.lease.renew()

    def _get_location(self, description: str) -> str:
        rows = self.fetch_values(f"describe {description}")
        return str([row[1] for row in rows if row[0] == "Location"][-1]).rstrip("/")


def _render_interval_seconds(column: str, type_name: str) -> str | None:
    """Return an interval's seconds, or None for another type. As on every engine, a month has 30 days."""
    if re.match("interval (year|month)", type_name):
        days = f"extract(year from {column}) * 365.25d + extract(month from {column}) * 30d"
        return f"(({days}) * {DAY_SECONDS})"
    if type_name.startswith("interval "):
        return f"cast(cast(cast({column} as interval second) as decimal(19, 6)) as double)"
    return None
