"""The SQL expressions that differ between engines, as DuckDB spells them.

Another engine's module has a subclass that overrides what it spells differently.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import ClassVar

from driftline.config.source_columns import Family, SourceColumn
from driftline.config.time_zones import compute_offset_table

# Hashes are integers from 0 up to this, which a double holds exactly.
HASH_RANGE = 2**52

# Literal columns by name: a DuckDB type name, and the values.
type NumberColumns = Mapping[str, tuple[str, Sequence[float]]]


class Dialect:
    """Each argument that is not a Python value is an SQL expression."""

    name: ClassVar[str] = "duckdb"
    identifier_quote: ClassVar[str] = '"'
    literal_escapes: ClassVar[Mapping[str, str]] = {"'": "''"}
    type_names: ClassVar[Mapping[str, str]] = {}
    array_length_function: ClassVar[str] = "len"
    array_template: ClassVar[str] = "[{}]"
    # Whether a scan turns its features into rows, so that it passes over the table once. DuckDB reads a
    # column at a time, where one narrow GROUP BY per feature is three times as fast.
    unpivots_features: ClassVar[bool] = False

    def quote_literal(self, text: object) -> str:
        """Return `text` as a string literal."""
        escaped = str(text)
        for character, escape in self.literal_escapes.items():
            escaped = escaped.replace(character, escape)
        return f"'{escaped}'"

    def quote_identifier(self, name: str) -> str:
        """Return `name` as a quoted identifier."""
        quote = self.identifier_quote
        return quote + name.replace(quote, quote * 2) + quote

    def get_type(self, name: str) -> str:
        """Return the engine's name for a DuckDB type name such as `text` or `double[]`."""
        return self.type_names.get(name, name)

    def render_cast(self, expression: object, type_name: str) -> str:
        """Return a cast of `expression` to a DuckDB type name."""
        return f"cast({expression} as {self.get_type(type_name)})"

    def render_double(self, number: float) -> str:
        """Return a double literal that round-trips. A bare literal would be read as a decimal."""
        return self.render_cast(self.quote_literal(repr(float(number)).replace("inf", "Infinity")), "double")

    def render_timestamp(self, moment: datetime) -> str:
        """Return a literal of a timestamp without a time zone."""
        return self.render_cast(self.quote_literal(moment), "timestamp")

    def render_is_in(self, expression: str, values: Iterable[object]) -> str:
        """Return the condition that `expression` is one of some texts or timestamps."""
        literals = ", ".join(
            self.render_timestamp(value) if isinstance(value, datetime) else self.quote_literal(value)
            for value in values
        )
        return f"{expression} in ({literals})" if literals else "false"

    def render_column_definitions(self, column_types: Mapping[str, str]) -> str:
        """Return the column list of a `create table` statement."""
        return ", ".join(
            f"{self.quote_identifier(name)} {self.get_type(type_name)}"
            for name, type_name in column_types.items()
        )

    def select_empty(self, column_types: Mapping[str, str]) -> str:
        """Return a select with these columns and no rows."""
        columns = (
            f"{self.render_cast('null', type_name)} as {name}" for name, type_name in column_types.items()
        )
        return f"select {', '.join(columns)} where 1 = 0"

    def select_numbers(self, columns: NumberColumns) -> str:
        """Return a select of literal rows. It is parsed much faster than a `values` list."""
        items = (
            f"unnest({self.render_number_array(values, type_name)}) as {name}"
            for name, (type_name, values) in columns.items()
        )
        return f"select {', '.join(items)}"

    def render_number_array(self, numbers: Sequence[float], type_name: str) -> str:
        """Return an array literal of finite numbers."""
        return f"cast('[{','.join(map(str, numbers))}]' as {type_name}[])"

    def render_element(self, numbers: Sequence[float], index: str) -> str:
        """Return the number at `index`, which counts from 0, as a double in constant time."""
        return f"({self.render_number_array(numbers, 'double')})[cast({index} as integer) + 1]"

    def render_double_array(self, expressions: Sequence[str]) -> str:
        """Return an array of the expressions as doubles. Without any, it has one NULL."""
        return self.render_cast(self.array_template.format(", ".join(expressions) or "null"), "double[]")

    def render_float32(self, number: str) -> str:
        """Return a double rounded to four bytes, or NULL if it is too large."""
        return f"try_cast({number} as float)"

    def render_hash(self, expressions: Sequence[str]) -> str:
        """Return a hash of the values, as a bigint from 0 up to HASH_RANGE."""
        return f"cast(hash(hash({', '.join(expressions)})) >> 12 as bigint)"

    def render_parsed_number(self, text: str) -> str:
        """Return text as a double, or NULL."""
        return f"try_cast({text} as double)"

    def render_number_text(self, number: str) -> str:
        """Return a float or a double as text that converts back exactly."""
        return f"cast({number} as text)"

    def render_match(self, text: str, pattern: str) -> str:
        """Return whether the regular expression `pattern`, which is not quoted, matches anywhere in text."""
        return f"regexp_matches({text}, {self.quote_literal(pattern)})"

    def render_match_count(self, text: str, pattern: str) -> str:
        """Return the number of matches of `pattern`, which is not quoted and does not match empty text."""
        return f"len(regexp_extract_all({text}, {self.quote_literal(pattern)}))"

    def render_binary_collation(self, text: str) -> str:
        """Return text that sorts by code point, whatever the database's locale."""
        return text

    def render_sum_of_squares(self, vector: str) -> str:
        """Return the sum of the squares of an array's numbers: 0 if it is empty, and NaN if one is NULL."""
        doubles = f"cast({vector} as double[])"
        # The inner product is five times as fast, but fails for all rows of a chunk in which one has a NULL.
        return (
            f"coalesce(try(list_inner_product({doubles}, {doubles})), "
            f"list_sum(list_transform({doubles}, lambda item: coalesce(item * item, 'NaN'))), 0)"
        )

    def render_path(self, column: SourceColumn, keys: Sequence[str]) -> str:
        """Return the expression for a leaf of a struct, or for a leaf of JSON as text."""
        path = ".".join(map(self.quote_identifier, keys))
        if column.type.startswith("STRUCT"):
            return f"{column.identifier}.{path}"
        extracted = f"json_extract_string({column.identifier}, {self.quote_literal(f'$.{path}')})"
        return f"case when json_valid({column.identifier}) then {extracted} end"

    def render_epoch_seconds(self, timestamp: str) -> str:
        """Return the seconds since 1970 of a timestamp without a time zone, as a double."""
        return f"epoch({timestamp})"

    def render_local_timestamp(self, column: SourceColumn, timezone: str) -> str:
        """Return a column as a timestamp in `timezone`, or NULL where it cannot be read."""
        if column.family == Family.TIME:
            return f"cast({column.sql} as timestamp)"
        # timezone('UTC', ...) would go through ICU's calendar for every row.
        utc = f"make_timestamp(epoch_us(try_cast({column.sql} as timestamptz)))"
        zoned = self.render_local_time(utc, timezone)
        if column.family == Family.ZONED_TIME:
            return zoned
        has_zone = self.render_match(column.sql, r":\d\d(\.\d+)? ?([A-Za-z]|[+-]\d)")
        return f"case when {has_zone} then {zoned} else try_cast({column.sql} as timestamp) end"

    def render_local_time(self, utc_timestamp: str, timezone: str) -> str:
        """Return a timestamp in UTC as one in `timezone`."""
        table = compute_offset_table(timezone)
        if table.offsets == (0,):
            return utc_timestamp
        offset = str(table.offsets[0])
        if table.transitions:
            slots, seconds = table.slots, self.render_epoch_seconds(utc_timestamp)
            slot = f"least(greatest(floor({seconds} / {slots.seconds}), 0), {len(slots.changes) - 1})"
            has_changed = f"cast({seconds} >= {self.render_element(slots.changes, slot)} as integer)"
            offset = self.render_element(slots.offsets, f"{slot} + {has_changed}")
        return f"({utc_timestamp} + cast({offset} as integer) * interval '1' second)"

    def get_broadcast_hint(self, alias: str) -> str:
        """Return what follows `select` to say that a joined table is small, so that no raw row moves."""
        return ""

    def select_numbered_copies(self, select: str) -> str:
        """Return the rows with copy_number, which counts from 1 among the rows that share a row_hash."""
        number = "row_number() over (partition by row_hash order by row_hash)"
        return f"select *, {number} as copy_number from ({select}) as copies"

    def select_with_group_key(self, select: str, expression: str, name: str) -> str:
        """Return the rows with `expression` as the column `name`, from which few groups are derived."""
        return f"select *, {expression} as {name} from ({select}) as keyed_rows"

    def select_unpivoted(self, source: str, names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        """Return `bucket` and the columns `names`, once for each row of `source` and each of `rows`."""
        return " union all ".join(
            f"select bucket, {render_aliased(names, row)} from {source}" for row in rows
        )


def render_aliased(names: Iterable[str], expressions: Iterable[str]) -> str:
    """Return expressions as the items of a select, under `names`."""
    return ", ".join(f"{sql} as {name}" for name, sql in zip(names, expressions, strict=True))


DUCKDB = Dialect()
