"""How each engine quotes text and names types. The other dialect differences are in macros/adapters/."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from driftline.config.time_zones import compute_offset_table


@dataclass(frozen=True)
class Dialect:
    """Renders Python values as SQL. Macros call these methods too."""

    name: str
    identifier_quote: str = '"'
    literal_escapes: tuple[tuple[str, str], ...] = (("'", "''"),)
    type_names: Mapping[str, str] = field(default_factory=dict)
    broadcast_hint: str = ""
    array_length_function: str = "cardinality"
    # Whether a scan turns its features into rows, so that it passes over the table once.
    unpivots_features: bool = True
    # The item of `offsets` for the Unix time `seconds`: a binary search of `transitions` with the halving
    # `steps`. The outer lambda evaluates `seconds` once.
    offset_lookup: str = (
        "cast('[{offsets}]' as integer[])[1 + list_transform([{seconds}], lambda instant: list_reduce("
        "[{steps}], lambda low, step: "
        "if(cast('[{transitions}]' as double[])[low + step] <= instant, low + step, low), 0))[1]]"
    )

    def quote_literal(self, text: object) -> str:
        """Return `text` as a string literal."""
        escaped = str(text)
        for character, escape in self.literal_escapes:
            escaped = escaped.replace(character, escape)
        return f"'{escaped}'"

    def quote_identifier(self, name: str) -> str:
        """Return `name` as a quoted identifier."""
        quote = self.identifier_quote
        return quote + name.replace(quote, quote * 2) + quote

    def get_type(self, name: str) -> str:
        """Return the engine's name for a DuckDB type name such as `text` or `double[]`."""
        return self.type_names.get(name, name)

    def get_broadcast_hint(self, alias: str) -> str:
        """Return what follows `select` to say that a joined table is small, so that no raw row moves."""
        return self.broadcast_hint.format(alias)

    def render_cast(self, expression: str, type_name: str) -> str:
        """Return a cast of `expression` to a DuckDB type name."""
        return f"cast({expression} as {self.get_type(type_name)})"

    def render_double(self, number: float) -> str:
        """Return a double literal that round-trips. A bare literal would be read as a decimal."""
        return self.render_cast(self.quote_literal(repr(float(number)).replace("inf", "Infinity")), "double")

    def render_timestamp(self, moment: datetime) -> str:
        """Return a literal of a timestamp without a time zone."""
        return self.render_cast(self.quote_literal(moment), "timestamp")

    def render_local_time(self, utc_timestamp: str, seconds: str, timezone: str) -> str:
        """Return `utc_timestamp`, whose Unix time is `seconds`, as a timestamp in `timezone`."""
        table = compute_offset_table(timezone)
        offset = ",".join(map(str, table.offsets))
        if table.transitions:
            offset = self.offset_lookup.format(
                seconds=seconds,
                offsets=offset,
                transitions=",".join(map(str, table.transitions)),
                steps=", ".join(str(2**bit) for bit in reversed(range(len(table.transitions).bit_length()))),
            )
        return utc_timestamp if offset == "0" else f"({utc_timestamp} + ({offset}) * interval '1' second)"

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


DUCKDB = Dialect("duckdb", array_length_function="len", unpivots_features=False)
POSTGRES = Dialect(
    "postgres",
    type_names={"double": "double precision", "double[]": "double precision[]"},
    offset_lookup=(
        "(cast('{{{offsets}}}' as integer[]))"
        "[1 + width_bucket(coalesce({seconds}, 0), cast('{{{transitions}}}' as double precision[]))]"
    ),
)
SPARK = Dialect(
    "spark",
    identifier_quote="`",
    # Spark substitutes ${name} with a setting, even inside a literal.
    literal_escapes=(("\\", "\\\\"), ("'", "\\'"), ("${", "$\\{")),
    type_names={"text": "string", "timestamp": "timestamp_ntz", "double[]": "array<double>"},
    broadcast_hint="/*+ broadcast({}) */",
    offset_lookup=(
        "array({offsets})[transform(array({seconds}), instant -> aggregate(array({steps}), 0, (low, step) -> "
        "if(try_element_at(array({transitions}), low + step) <= instant, low + step, low)))[0]]"
    ),
)
DIALECTS = {dialect.name: dialect for dialect in (DUCKDB, POSTGRES, SPARK)}
