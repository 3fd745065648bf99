"""How a column's raw values, c<index>, are read on a side.

config/columns.py decides the terms for both sides, so that 1, 1.0, '1' and true can be the same value.
"""

from dataclasses import dataclass

from driftline.config.columns import Column, Role, Spelling
from driftline.config.source_columns import Family, SourceColumn
from driftline.engines.dialects import Dialect
from driftline.planning.plan import Side

# The texts that stand for a missing number, in lower case.
MISSING_TEXTS = ("", "na", "n/a", "nan", "null", "none")


@dataclass(frozen=True)
class ColumnValues:
    """The expressions for one column on one side, which may lack it."""

    dialect: Dialect
    column: Column
    side: Side

    @property
    def source(self) -> SourceColumn | None:
        """The side's column."""
        return self.side.get_source(self.column)

    @property
    def raw(self) -> str:
        """The value as it was read."""
        return f"c{self.column.index}" if self.source else "null"

    @property
    def text(self) -> str:
        """The raw value as text."""
        return self.dialect.render_cast(self.raw, "text")

    def render_number(self, keeps_nan: bool = False) -> str:
        """Return the value as a double. NaN and text that is not a number are NULL.

        Keeping NaN is faster. It lies above every range, and has no cell.
        """
        dialect, source = self.dialect, self.source
        if not source or source.is_number:
            value = dialect.render_cast(self.raw, "double")
        elif source.family == Family.BOOLEAN:
            value = dialect.render_cast(f"cast({self.raw} as integer)", "double")
        else:
            flag = f"case lower({self.text}) when 'true' then 1 when 'false' then 0 end"
            value = f"coalesce({dialect.render_parsed_number(self.text)}, {flag})"
        if not source:
            return value
        if self.column.is_float32 and source.family != Family.FLOAT:
            value = f"coalesce({dialect.render_cast(dialect.render_float32(value), 'double')}, {value})"
        if keeps_nan or source.family in (Family.INTEGER, Family.BOOLEAN):
            return value
        return f"nullif({value}, {dialect.render_cast("'NaN'", 'double')})"

    def render_unreadable_mark(self) -> str:
        """Return 'unreadable' for text that is neither a number nor a missing value, and otherwise NULL."""
        is_missing = self.dialect.render_is_in(f"lower(trim({self.text}))", MISSING_TEXTS)
        return f"case when {self.render_number()} is null and not {is_missing} then 'unreadable' end"

    def render_category(self) -> str:
        """Return the value as a category's text."""
        dialect, column, source = self.dialect, self.column, self.source
        if column.spelling == Spelling.DATE:
            return f"replace({self.text}, ' 00:00:00', '')"
        if not source or not column.normalizes_categories(source):
            return self.text
        value = self.render_number()
        branches = {
            f"{value} is null": "null" if source.family in (Family.FLOAT, Family.DOUBLE) else self.text
        }
        # Where the reference holds text, 007 is a code, and a feed that makes it 7 has a fault.
        if source.family == Family.TEXT and not (
            column.is_number or (column.reference and column.reference.is_number)
        ):
            branches[dialect.render_match(self.text, "^0[0-9]")] = self.text
        if column.spelling == Spelling.BOOLEAN:
            branches |= {f"{value} = 1": "'true'", f"{value} = 0": "'false'"}
        if source.family in (Family.INTEGER, Family.TEXT):
            branches[f"abs({value}) > 1e15"] = self.text
        # Spark's floor() overflows on a value outside the range of a bigint.
        whole = f"floor(least(greatest({value}, -1e18), 1e18))"
        branches[f"{value} = {whole} and abs({value}) < 1e18"] = dialect.render_cast(
            f"cast({whole} as bigint)", "text"
        )
        fraction = dialect.render_number_text(dialect.render_float32(value) if column.is_float32 else value)
        return render_case(branches, fraction)

    def render_code(self, hashes_text: bool = False) -> str:
        """Return the value as a double: a number as itself, and a category as a hash of its text.

        With `hashes_text`, text among numbers is a category too, rather than missing.
        """
        if self.column.is_number and not hashes_text:
            return self.render_number()
        code = render_category_code(self.dialect, self.render_category())
        return f"coalesce({self.render_number()}, {code})" if self.column.is_number else code

    def render_segment_id(self) -> str:
        """Return the id of the value's segment, which is never WHOLE_TABLE."""
        category = f"coalesce('=' || {self.render_category()}, '')"
        return f"1 + {self.dialect.render_hash([str(self.column.index), category])}"

    def render_sampled_value(self, hashes_text: bool = False) -> str:
        """Return the value as samples hold it."""
        if self.column.role == Role.SEGMENT:
            return self.dialect.render_cast(self.render_segment_id(), "double")
        return self.render_code(hashes_text)


def render_category_code(dialect: Dialect, text: str) -> str:
    """Return a category's text as a double, and NULL for NULL."""
    return (
        f"case when {text} is not null then {dialect.render_cast(dialect.render_hash([text]), 'double')} end"
    )


def render_case(branches: dict[str, str], default: str = "null") -> str:
    """Return the value of the first condition in `branches` that holds."""
    return (
        f"case {' '.join(f'when {when} then {then}' for when, then in branches.items())} else {default} end"
    )
