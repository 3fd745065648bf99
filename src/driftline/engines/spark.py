"""Spark 4, on plain Parquet tables, which have no transactions and no `delete`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4

from driftline.config.durations import DAY_SECONDS
from driftline.config.source_columns import Family, SourceColumn
from driftline.engines.base import Driver, Table
from driftline.engines.dialects import Dialect, NumberColumns
from driftline.engines.duckdb import DuckDBEngine
from driftline.engines.lease import LeaseState
from driftline.engines.remote import RemoteEngine
from driftline.engines.time_patterns import ISO_LOCAL_PATTERN, ISO_ZONED_PATTERN
from driftline.errors import EngineError

FAMILIES = {
    **dict.fromkeys(["tinyint", "smallint", "int", "bigint"], Family.INTEGER),
    **dict.fromkeys(["double", "decimal"], Family.DOUBLE),
    **dict.fromkeys(["timestamp_ntz", "date"], Family.TIME),
    "float": Family.FLOAT,
    "boolean": Family.BOOLEAN,
    "timestamp": Family.ZONED_TIME,
}
TEXT_TYPES = ("string", "varchar", "char", "void")
LEASE_PROPERTIES = ("driftline.owner", "driftline.heartbeat")
# The copies of one row are numbered in blocks of this size.
COPIES_PER_BLOCK = 1000


class SparkDialect(Dialect):
    """Each expression gives the same result with ANSI mode on or off, and in any session time zone."""

    name = "spark"
    identifier_quote = "`"
    # Spark substitutes ${name} with a setting, even inside a literal.
    literal_escapes: ClassVar = {"\\": "\\\\", "'": "\\'", "${": "$\\{"}
    type_names: ClassVar = {"text": "string", "timestamp": "timestamp_ntz", "double[]": "array<double>"}
    array_length_function = "cardinality"
    array_template = "array({})"
    unpivots_features = True

    def select_numbers(self, columns: NumberColumns) -> str:
        arrays = ", ".join(self.render_number_array(values, each) for each, values in columns.values())
        return f"select inline(arrays_zip({arrays})) as ({', '.join(columns)})"

    def render_number_array(self, numbers: Sequence[float], type_name: str) -> str:
        return f"from_json('[{','.join(map(str, numbers))}]', 'array<{type_name}>')"

    def render_element(self, numbers: Sequence[float], index: str) -> str:
        array = f"cast(split('{','.join(map(str, numbers))}', ',') as array<double>)"
        return f"element_at({array}, cast({index} as integer) + 1)"

    def render_float32(self, number: str) -> str:
        return f"case when abs({number}) < 3.4028235e38 then cast({number} as float) end"

    def render_hash(self, expressions: Sequence[str]) -> str:
        # xxhash64 skips a NULL, so (1, NULL) would equal (NULL, 1) without a separator after each value.
        return f"shiftrightunsigned(xxhash64({', true, '.join(expressions)}), 12)"

    def render_parsed_number(self, text: str) -> str:
        # Java reads 7d and 7f as 7.
        has_suffix = self.render_match(text, "(?i)[0-9.][df] *$")
        return f"case when not {has_suffix} then try_cast({text} as double) end"

    def render_number_text(self, number: str) -> str:
        text = f"regexp_replace(cast({number} as string), '([.]0)?E', 'e+')"
        return f"replace(replace({text}, '+-', '-'), 'Infinity', 'inf')"

    def render_match(self, text: str, pattern: str) -> str:
        return f"regexp_like({text}, {self.quote_literal(pattern)})"

    def render_match_count(self, text: str, pattern: str) -> str:
        return f"regexp_count({text}, {self.quote_literal(pattern)})"

    def render_sum_of_squares(self, vector: str) -> str:
        return f"aggregate({vector}, 0d, (total, item) -> total + coalesce(power(item, 2), double('NaN')))"

    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        if column.type.startswith(("struct", "map")):
            return ".".join([column.identifier, *map(self.quote_identifier, keys)])
        path = self.quote_literal("$" + "".join(f"['{key}']" for key in keys))
        return f"get_json_object({column.sql}, {path})"

    def render_epoch_seconds(self, timestamp: str) -> str:
        return f"cast(try_cast(({timestamp}) - timestamp_ntz '1970-01-01' as decimal(18, 6)) as double)"

    def render_local_timestamp(self, column: SourceColumn, timezone: str) -> str:
        def convert_instant(instant: str) -> str:
            # A cast would go through the session's zone.
            utc = f"(timestamp_ntz '1970-01-01' + unix_micros({instant}) * interval '0.000001' second)"
            return self.render_local_time(utc, timezone)

        if column.family == Family.TIME:
            return f"cast({column.sql} as timestamp_ntz)"
        if column.family == Family.ZONED_TIME:
            return convert_instant(column.sql)
        # Spark reads an offset only after seconds.
        text = f"regexp_replace({column.sql}, '([T ][0-9]+:[0-9]+)(?=[ ZU+-])', '$1:00')"
        return f"""case
            when {self.render_match(column.sql, ISO_LOCAL_PATTERN)}
            then try_cast({column.sql} as timestamp_ntz)
            when {self.render_match(column.sql, ISO_ZONED_PATTERN)}
            then {convert_instant(f"try_cast({text} as timestamp)")}
        end"""

    def get_broadcast_hint(self, alias: str) -> str:
        return f"/*+ broadcast({alias}) */"

    def select_numbered_copies(self, select: str) -> str:
        # A window would bring all copies of a row to one task, and a table of a few flags is nothing but
        # copies. So they are counted in place, and then distributed again in blocks.
        last_copy = f"least(first_copy + {COPIES_PER_BLOCK - 1}, copy_count)"
        return f"""select * except (copy_count, first_copy),
                explode(sequence(first_copy, {last_copy})) as copy_number
            from (
                select /*+ repartition(row_hash, first_copy) */
                    *, explode(sequence(1, copy_count, {COPIES_PER_BLOCK})) as first_copy
                from (select *, count(*) as copy_count from ({select}) as copies group by all) as counted
            ) as blocks"""

    def select_unpivoted(self, source: str, names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        # A CASE over an exploded index would box no values, but the planner copies it into every filter.
        values = ", ".join(value for row in rows for value in row)
        return f"select bucket, stack({len(rows)}, {values}) as ({', '.join(names)}) from {source}"


class SparkEngine(RemoteEngine):
    """A table gets its new rows in one metastore operation, after they are completely written."""

    dialect = SparkDialect()
    # The driver holds several copies of a statement.
    max_literal_length = 16_000_000
    # The driver plans one statement while the executors run another.
    max_concurrent_tasks = 4
    driver_modules = ("py4j", "pyhive", "pyodbc", "pyspark", "dbt")

    def __init__(self, driver: Driver, project_directory: Path | None = None) -> None:
        super().__init__(driver, project_directory)
        self._schema_locations: dict[str, str] = {}

    def _prepare_connection(self, connection: Any) -> None:
        # To infer filters from a hash of n renamed columns, the planner would enumerate 2^n forms of it.
        # The JVM compiles no method over 8,000 bytes. Neither setting changes the results of users' models.
        for setting in "constraintPropagation.enabled = false", "codegen.hugeMethodLimit = 8000":
            self.send_statement(connection, f"set spark.sql.{setting}")

    def execute(self, *statements: str) -> None:
        if self.lease and not self._is_owner(self.lease.table, self.lease.owner):
            raise EngineError(self.lease.loss_message)
        self._send_all(*statements)

    def _send_all(self, *statements: str) -> None:
        with self._open_connection() as connection:
            for statement in statements:
                self.send_statement(connection, statement)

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

    def list_tables(self, *neighbours: Table) -> set[Table]:
        return {
            each.rename(name)
            for each in neighbours
            if self.fetch_values(f"show schemas like {self.dialect.quote_literal(each.schema)}")
            for _, name, is_temporary in self.fetch_values(f"show tables in {each.schema_sql}")
            if not is_temporary
        }

    def list_columns(self, tables: Collection[Table]) -> dict[Table, list[str]]:
        return {table: [row[0] for row in self.fetch_values(f"show columns in {table}")] for table in tables}

    def create_table(self, table: Table, column_types: Mapping[str, str]) -> None:
        # With `create table as`, a kill would leave files that no table owns, which block the next attempt.
        self.execute(
            f"create table {table} ({self.dialect.render_column_definitions(column_types)}) using parquet"
        )

    @contextmanager
    def stage_rows(self, local: DuckDBEngine, relation: str) -> Iterator[str]:
        *selects, last_select = self._list_upload_selects(local, relation)
        views = {f"drift_upload_{uuid4().hex}": select for select in selects}
        try:
            self._send_all(*(f"create temporary view {name} as {select}" for name, select in views.items()))
            yield " union all ".join([*(f"select * from {name}" for name in views), last_select])
        finally:
            self._send_all(*(f"drop view if exists {name}" for name in views))

    def _select_json_rows(self, literal: str, column_types: Mapping[str, str]) -> str:
        schema = f"array<struct<{self.dialect.render_column_definitions(column_types)}>>"
        quoted_schema = self.dialect.quote_literal(schema)
        return f"select inline(from_json({literal}, {quoted_schema}, map('mode', 'FAILFAST')))"

    def replace_rows(self, table: Table, columns: Sequence[str], select: str, is_replaced: str) -> None:
        # A table has two directories. The one that is not in use is written, and then takes over.
        suffix = "b" if self._fetch_location(f"table extended {table}").endswith(".a") else "a"
        if table.schema_sql not in self._schema_locations:
            self._schema_locations[table.schema_sql] = self._fetch_location(f"schema {table.schema_sql}")
        spare = f"{self._schema_locations[table.schema_sql]}/{table.name}.{suffix}"
        self.execute(
            f"""insert overwrite directory {self.dialect.quote_literal(spare)} using parquet
            select {", ".join(columns)} from {table} where not coalesce({is_replaced}, false)
            union all
            select * from ({select}\n) as drift_fresh"""
        )
        self.execute(f"alter table {table} set location {self.dialect.quote_literal(spare)}")

    def rewrite_rows(self, table: Table, columns: Sequence[str], select: str, is_replaced: str) -> None:
        self.replace_rows(table, columns, select, is_replaced)
        # The spare directory has the old rows.
        self.replace_rows(table, columns, f"select {', '.join(columns)} from {table} where false", "false")

    def _fetch_location(self, description: str) -> str:
        rows = self.fetch_values(f"describe {description}")
        return str([row[1] for row in rows if row[0] == "Location"][-1]).rstrip("/")

    def claim_lease(self, table: Table, state: LeaseState, expired: LeaseState | None) -> LeaseState | None:
        # The lease is a table, which the metastore lets only one process create.
        if expired and self._read_lease(table) == expired:
            self._send_all(f"drop table if exists {table}")
        self._send_all(
            f"create table if not exists {table} (unused int) using parquet {_render_properties(state)}"
        )
        return self._read_lease(table)

    def renew_lease(self, table: Table, state: LeaseState) -> None:
        if self._is_owner(table, state.owner):
            self._send_all(f"alter table {table} set {_render_properties(state)}")

    def release_lease(self, table: Table, owner: str) -> None:
        if self._is_owner(table, owner):
            self._send_all(f"drop table {table}")

    def _is_owner(self, table: Table, owner: str) -> bool:
        state = self._read_lease(table)
        return state is not None and state.owner == owner

    def _read_lease(self, table: Table) -> LeaseState | None:
        try:
            properties = {key: value for key, value in self.fetch_values(f"show tblproperties {table}")}
        except EngineError:
            if self.has_table(table):
                raise
            return None
        return LeaseState(*(properties.get(key, "") for key in LEASE_PROPERTIES))


def _render_properties(state: LeaseState) -> str:
    pairs = (f"'{key}' = '{value}'" for key, value in zip(LEASE_PROPERTIES, state, strict=True))
    return f"tblproperties ({', '.join(pairs)})"


def _render_interval_seconds(column: str, type_name: str) -> str | None:
    """Return an interval's seconds, or None for another type. As on every engine, a month has 30 days."""
    if re.match("interval (year|month)", type_name):
        days = f"extract(year from {column}) * 365.25d + extract(month from {column}) * 30d"
        return f"(({days}) * {DAY_SECONDS})"
    if type_name.startswith("interval "):
        return f"cast(cast(cast({column} as interval second) as decimal(19, 6)) as double)"
    return None
