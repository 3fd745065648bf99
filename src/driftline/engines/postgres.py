"""PostgreSQL 14 or later, directly or behind a pooler in transaction mode."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from select import select as wait_for_sockets
from typing import Any, ClassVar

from driftline.config.source_columns import Family, SourceColumn
from driftline.engines.base import Table
from driftline.engines.dialects import HASH_RANGE, Dialect, NumberColumns, render_aliased
from driftline.engines.duckdb import DuckDBEngine
from driftline.engines.lease import LeaseState
from driftline.engines.remote import RemoteEngine
from driftline.engines.time_patterns import ISO_LOCAL_PATTERN, ISO_ZONED_PATTERN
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
DESCRIBED_COLUMNS = """
    select
        cast(attname as text),
        format_type(coalesce(nullif(typbasetype, 0), atttypid), null),
        typcategory in ('S', 'E')
    from pg_attribute
    inner join pg_type on pg_type.oid = atttypid
    where attrelid = cast('pg_temp.drift_described' as regclass) and attnum > 0
    order by attnum"""


class PostgresDialect(Dialect):
    """Guards each expression that PostgreSQL would raise an error on."""

    name = "postgres"
    type_names: ClassVar = {"double": "double precision", "double[]": "double precision[]"}
    array_length_function = "cardinality"
    array_template = "array[{}]"
    unpivots_features = True

    def select_numbers(self, columns: NumberColumns) -> str:
        arrays = ", ".join(self.render_number_array(values, each) for each, values in columns.values())
        return f"select * from unnest({arrays}) as numbers ({', '.join(columns)})"

    def render_number_array(self, numbers: Sequence[float], type_name: str) -> str:
        return f"cast('{{{','.join(map(str, numbers))}}}' as {self.get_type(type_name)}[])"

    def render_float32(self, number: str) -> str:
        return (
            f"case when abs({number}) < 7.1e-46 then cast(0 as real) "
            f"when abs({number}) < 3.4028235e38 then cast({number} as real) end"
        )

    def render_hash(self, expressions: Sequence[str]) -> str:
        # A record's hash is linear in its fields' hashes, so it is hashed again: as a double, because the
        # hash of a bigint first folds it to 32 bits.
        record_hash = self.render_cast(f"hash_record_extended(row({', '.join(expressions)}), 0)", "double")
        return f"(hashfloat8extended({record_hash}, 0) & {HASH_RANGE - 1})"

    def render_parsed_number(self, text: str) -> str:
        double, numeric = self.render_cast(text, "double"), f"cast({text} as numeric)"
        return rf"""case
            when {text} ~* '^\s*[+-]?(inf|infinity)\s*$' then {double}
            when length({text}) > 1000
                or {text} !~* '^\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{{1,3}})?\s*$' then null
            when abs({numeric}) < 3e-324 then 0
            when abs({numeric}) <= 1.7976931348623158e308 then {double}
            else cast('Infinity' as double precision) * sign({numeric})
        end"""

    def render_number_text(self, number: str) -> str:
        return f"replace(cast({number} as text), 'Infinity', 'inf')"

    def render_match(self, text: str, pattern: str) -> str:
        return f"({text} ~ {self.quote_literal(pattern)})"

    def render_match_count(self, text: str, pattern: str) -> str:
        # Characters outside ASCII become escapes, because the database's encoding may lack them.
        escaped = self.quote_literal(pattern.encode("ascii", "backslashreplace").decode())
        return f"(array_length(regexp_split_to_array({text}, {escaped}), 1) - 1)"

    def render_binary_collation(self, text: str) -> str:
        return f'({text}) collate "C"'

    def render_sum_of_squares(self, vector: str) -> str:
        square = "case when abs(item) < 1e-150 then 0 else coalesce(item * item, 'NaN') end"
        return (
            f"(select coalesce(sum({square}), 0) from unnest({self.render_cast(vector, 'double[]')}) as item)"
        )

    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        is_text = column.family == Family.TEXT
        document = f"cast({column.identifier} as jsonb)" if is_text else f"to_jsonb({column.identifier})"
        return f"jsonb_extract_path_text({document}, {', '.join(map(self.quote_literal, keys))})"

    def render_epoch_seconds(self, timestamp: str) -> str:
        return f"nullif(nullif(date_part('epoch', {timestamp}), 'Infinity'), '-Infinity')"

    def render_local_timestamp(self, column: SourceColumn, timezone: str) -> str:
        local = f"cast({column.sql} as timestamp)"
        if column.family == Family.TIME:
            return local
        zoned = self.render_local_time(f"timezone('UTC', cast({column.sql} as timestamptz))", timezone)
        if column.family != Family.TEXT:
            return zoned
        return (
            f"case when {self.render_match(column.sql, ISO_LOCAL_PATTERN)} then {local} "
            f"when {self.render_match(column.sql, ISO_ZONED_PATTERN)} then {zoned} end"
        )

    def select_with_group_key(self, select: str, expression: str, name: str) -> str:
        # The planner expects a computed key to have as many values as rows, and then aggregates in one
        # process. It expects few of a function in FROM, which it also evaluates only once per row.
        return f"select * from ({select}) as keyed_rows cross join lateral coalesce({expression}) as {name}"

    def select_unpivoted(self, source: str, names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        bucketed = self.select_with_group_key(f"select * from {source}", "bucket", "bucket_key")
        values = " union all ".join(f"select {render_aliased(names, row)}" for row in rows)
        return (
            f"select bucket_key as bucket, part_values.* from ({bucketed}) as bucketed_rows "
            f"cross join lateral ({values}) as part_values"
        )


class PostgresEngine(RemoteEngine):
    """The statements of one round trip are one transaction, which carries its own settings."""

    dialect = PostgresDialect()
    driver_modules = ("psycopg2", "dbt")

    def _prepare_connection(self, connection: Any) -> None:
        # dbt's `set role` has opened a transaction.
        connection.commit()
        connection.autocommit = True

    def _is_dropped(self, connection: Any) -> bool:
        # An idle connection is readable only if the server has announced its end.
        return bool(wait_for_sockets([connection], [], [], 0)[0])

    def _send_query(self, connection: Any, sql: str) -> Any:
        return self.send_statement(connection, f"{_render_settings(sql)};\n{sql}")

    def execute(self, *statements: str) -> None:
        if self.lease:
            # The row lock keeps a takeover from coming between this check and the commit.
            body = (
                f"begin perform from {self.lease.table} where owner = '{self.lease.owner}' for share; "
                "if not found then raise exception using message = "
                f"{self.dialect.quote_literal(self.lease.loss_message)}; end if; end"
            )
            statements += (f"do {self.dialect.quote_literal(body)}",)
        with self._open_connection() as connection:
            self._send_query(connection, "\n;\n".join(statements))

    def describe(self, select: str) -> list[SourceColumn]:
        columns = []
        for name, type_name, is_text in self.fetch_values(
            f"create temporary table drift_described on commit drop as {select}\nwith no data;"
            f"{DESCRIBED_COLUMNS}"
        ):
            sql = identifier = self.dialect.quote_identifier(name)
            # As text in the binary collation, json can be grouped and citext keeps its case.
            sql = sql if type_name in FAMILIES else f'(cast({sql} as text) collate "C")'
            sql = f"date_part('epoch', {sql})" if type_name == "interval" else sql
            family = FAMILIES.get(type_name, Family.TEXT if is_text else Family.OTHER)
            columns.append(SourceColumn(name, sql, type_name, family, identifier))
        return columns

    def list_tables(self, *neighbours: Table) -> set[Table]:
        selects = (
            f"select {index}, cast(relname as text) from pg_class "
            f"where relnamespace = to_regnamespace({self._quote_schema(each)}) and relkind in ('r', 'p')"
            for index, each in enumerate(neighbours)
        )
        return {
            neighbours[index].rename(name) for index, name in self.fetch_values(" union all ".join(selects))
        }

    def list_columns(self, tables: Collection[Table]) -> dict[Table, list[str]]:
        names = ", ".join(self.dialect.quote_literal(table) for table in tables)
        rows = self.fetch_values(
            f"""select array(
                select cast(attname as text) from pg_attribute
                where attrelid = table_id and attnum > 0 and not attisdropped order by attnum)
            from unnest(cast(array[{names}] as regclass[])) with ordinality as tables (table_id, position)
            order by position"""
        )
        return {table: columns for table, (columns,) in zip(tables, rows, strict=True)}

    @contextmanager
    def stage_rows(self, local: DuckDBEngine, relation: str) -> Iterator[str]:
        yield " union all ".join(self._list_upload_selects(local, relation))

    def _select_json_rows(self, literal: str, column_types: Mapping[str, str]) -> str:
        definitions = self.dialect.render_column_definitions(column_types)
        return f"select * from json_to_recordset({literal}) as json_rows({definitions})"

    def claim_lease(self, table: Table, state: LeaseState, expired: LeaseState | None) -> LeaseState | None:
        self._quote_schema(table)
        is_expired = f"(owner, heartbeat) = {tuple(expired)}" if expired else "false"
        # Two transactions that create one table at once would otherwise collide.
        rows = self.fetch_values(
            f"""select pg_advisory_xact_lock(hashtextextended({self.dialect.quote_literal(table)}, 0));
            create table if not exists {table} (owner text, heartbeat text);
            delete from {table} where {is_expired};
            insert into {table} select * from (values {tuple(state)}) as claim
            where not exists (select from {table});
            select owner, heartbeat from {table}"""
        )
        return LeaseState(*rows[0]) if rows else None

    def renew_lease(self, table: Table, state: LeaseState) -> None:
        self.fetch_values(
            f"update {table} set heartbeat = '{state.heartbeat}' where owner = '{state.owner}' returning 1"
        )

    def release_lease(self, table: Table, owner: str) -> None:
        self.fetch_values(f"delete from {table} where owner = '{owner}' returning 1")

    def _quote_schema(self, table: Table) -> str:
        """Return the literal that names a table's schema. PostgreSQL would truncate a long name."""
        if len(table.schema.encode()) > MAX_IDENTIFIER_BYTES:
            raise SettingsError(
                f"The schema name {table.schema} is longer than PostgreSQL's limit of {MAX_IDENTIFIER_BYTES} "
                "bytes. Shorten the target's schema."
            )
        is_quoted = table.schema_sql.endswith('"')
        return self.dialect.quote_literal(
            self.dialect.quote_identifier(table.schema) if is_quoted else table.schema
        )


def _render_settings(sql: str) -> str:
    """Return the settings of a transaction. They discourage nested loops and sorts, unless `sql` needs them.

    The planner expects a joined CTE to have a row or two, and a computed group key as many values as rows.
    The penalty for a step that cannot be avoided would hide the gain of a parallel plan. JIT compilation of
    these long expressions costs more than it saves.
    """
    has_loop, has_window = (bool(re.search(each, sql)) for each in (r"\bcross join\b", r"\)\s+over\s+\("))
    settings = {
        # The lease needs each statement to see what other transactions have committed.
        "transaction_isolation": "'read committed'",
        "timezone": "'UTC'",
        "extra_float_digits": 1,
        "jit": False,
        "enable_nestloop": has_loop,
        "enable_sort": has_window,
    }
    return "; ".join(f"set local {name} = {value}" for name, value in settings.items())
