"""PostgreSQL 14 or later."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from driftline.config.source_columns import Family, SourceColumn
from driftline.engines.base import Appender, Table, name_staged_table
from driftline.engines.dialects import POSTGRES
from driftline.engines.remote import RemoteEngine, make_lock_error
from driftline.errors import SettingsError

FAMILIES = {
    "smallint": Family.INTEGER,
    "integer": Family.INTEGER,
    "bigint": Family.INTEGER,
    "real": Family.FLOAT,
    "double precision": Family.DOUBLE,
    "numeric": Family.DOUBLE,
    "interval": Family.DOUBLE,
    "boolean": Family.BOOLEAN,
    "timestamp with time zone": Family.ZONED_TIME,
    "timestamp without time zone": Family.TIME,
    "date": Family.TIME,
}
MAX_IDENTIFIER_BYTES = 63
DESCRIBE_VIEW = """
    select
        cast(attname as text) as name,
        format_type(coalesce(nullif(typbasetype, 0), atttypid), null) as type,
        typcategory in ('S', 'E') as is_text
    from pg_attribute
    inner join pg_type on pg_type.oid = atttypid
    where attrelid = cast('pg_temp.drift_described' as regclass) and attnum > 0
    order by attnum"""


class PostgresEngine(RemoteEngine):
    """Work tables are unlogged. An advisory lock keeps a second run out, and ends with its connection."""

    dialect = POSTGRES
    # JIT compilation of these long expressions costs more than it saves, and the planner, which estimates
    # a joined CTE at a row or two, would choose nested loops.
    transaction_settings = ("set local jit = off", "set local enable_nestloop = off")

    def prepare_session(self, project_directory: Path | None) -> None:
        self.execute_atomically("set timezone = 'UTC'", "set extra_float_digits = 1")

    def describe(self, select: str) -> list[SourceColumn]:
        with self._open_transaction():
            self.connection.execute(f"create temporary view drift_described as {select}")
            rows = self.connection.fetch(DESCRIBE_VIEW).to_pylist()
            self.connection.execute("drop view drift_described")
        columns = []
        for row in rows:
            sql = identifier = self.dialect.quote_identifier(row["name"])
            # As text in the binary collation, json can be grouped and citext keeps its case.
            sql = sql if row["type"] in FAMILIES else f'(cast({sql} as text) collate "C")'
            sql = f"date_part('epoch', {sql})" if row["type"] == "interval" else sql
            family = FAMILIES.get(row["type"], Family.TEXT if row["is_text"] else Family.OTHER)
            columns.append(SourceColumn(row["name"], sql, row["type"], family, identifier))
        return columns

    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        is_text = column.family == Family.TEXT
        document = f"cast({column.identifier} as jsonb)" if is_text else f"to_jsonb({column.identifier})"
        return f"jsonb_extract_path_text({document}, {', '.join(map(self.dialect.quote_literal, keys))})"

    def list_tables(self, table: Table) -> set[str]:
        if len(table.schema.encode()) > MAX_IDENTIFIER_BYTES:
            raise SettingsError(
                f"The schema name {table.schema} is longer than PostgreSQL's limit of {MAX_IDENTIFIER_BYTES} "
                "bytes. Shorten the target's schema."
            )
        schema = self.dialect.quote_literal(self._get_unqualified_schema(table))
        rows = self.fetch_values(
            f"select cast(relname as text) from pg_class where relnamespace = to_regnamespace({schema})"
        )
        return {str(name) for (name,) in rows}

    def fetch_values(self, sql: str) -> list[tuple[object, ...]]:
        # A failed query would otherwise leave the connection in an aborted transaction.
        with self._open_transaction():
            return super().fetch_values(sql)

    @contextmanager
    def build_table(self, table: Table, first_select: str, is_durable: bool = False) -> Iterator[Appender]:
        staged = table.rename(name_staged_table(table.name))

        def append(selects: Sequence[str]) -> None:
            # `create table as` gets parallel workers and `insert` does not.
            self.execute_atomically(
                *(
                    f"{_render_scan_settings(select)}; "
                    f"create temporary table drift_part as "
                    f"select * from {staged} where false union all {select}"
                    f"\n; insert into {staged} select * from drift_part; drop table drift_part"
                    for select in selects
                )
            )

        self.execute_atomically(
            f"drop table if exists {staged}",
            f"create {'' if is_durable else 'unlogged'} table {staged} as {first_select}",
        )
        yield append
        self.execute_atomically(
            f"analyze {staged}",
            f"drop table if exists {table}",
            f"alter table {staged} rename to {self.dialect.quote_identifier(table.name)}",
        )

    def select_json_rows(self, literal: str, column_types: Mapping[str, str]) -> str:
        definitions = self.dialect.render_column_definitions(column_types)
        return f"select * from json_to_recordset({literal}) as json_rows({definitions})"

    @contextmanager
    def hold_lock(self, table: Table) -> Iterator[None]:
        key = f"hashtextextended({self.dialect.quote_literal(f'driftline {table.schema}')}, 0)"
        if not self.fetch_values(f"select pg_try_advisory_lock({key})")[0][0]:
            raise make_lock_error(table)
        try:
            yield
        finally:
            self.fetch_values(f"select pg_advisory_unlock({key})")

    @staticmethod
    def _get_unqualified_schema(table: Table) -> str:
        is_quoted = table.schema_sql.endswith('"')
        return POSTGRES.quote_identifier(table.schema) if is_quoted else table.schema


def _render_scan_settings(select: str) -> str:
    """Return settings that discourage nested loops and sorts, unless `select` cannot do without them.

    The planner expects a computed group key to have as many values as rows, and so would sort the table.
    The penalty for a step that cannot be avoided would hide the gain of a parallel plan.
    """
    has_loop, has_window = (bool(re.search(each, select)) for each in (r"\bcross join\b", r"\)\s+over\s+\("))
    return f"set local enable_nestloop = {has_loop}; set local enable_sort = {has_window}"
