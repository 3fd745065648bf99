"""What one input shows about a column: its stored type or, for text, the forms of all its cells."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection

from driftline.config.source_columns import Family, remove_enum_values
from driftline.engines.dialects import DUCKDB
from driftline.engines.duckdb import get_family
from driftline.readers.cell_forms import (
    MISSING_FORMS,
    MISSING_MARKERS,
    PLACEHOLDERS,
    FormCounts,
    count_cells,
    count_forms,
    count_forms_by_column,
    is_stray,
    render_form,
    render_list,
    render_match,
)
from driftline.readers.dates import DATE_FORMS
from driftline.readers.numbers import (
    DECIMAL_MARKS,
    MIN_DISTINCT_NUMBER_COUNT,
    NUMBER_FORMS,
    find_number_symbol,
    find_quantity_unit,
    remove_formatting,
    remove_unit,
)
from driftline.readers.sql import get_column_types
from driftline.readers.staging import StagedInput, Typing, locate_cell

# Many cells may be stray if they repeat at most this many distinct words among many distinct numbers.
MAX_STRAY_WORD_COUNT = 5
# A typed input's text column is scanned in full only if its first rows hold one of the convertible forms.
SAMPLE_ROW_COUNT = 1000
CONVERTIBLE_FORMS = NUMBER_FORMS | DATE_FORMS | {"formatted_number", "quantity", "zoned_date", "duration"}
# Among decimals, 007 is a number.
NUMERIC_FORMS = NUMBER_FORMS | {"code"}
# The spellings that survive a conversion to a number, given that 1 and 1.0 are the same value.
PLAIN_NUMBER = r"-?(0|[1-9]\d{0,17})(\.(0+|\d*[1-9]))?"


class Kind(Enum):
    """What a column holds."""

    EMPTY = auto()
    TEXT = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    DATE = auto()
    ZONED_DATE = auto()
    DURATION = auto()
    OTHER = auto()


SINGLE_FORM_KINDS = {
    "integer": Kind.NUMBER,
    "boolean": Kind.BOOLEAN,
    "zoned_date": Kind.ZONED_DATE,
    "duration": Kind.DURATION,
}


@dataclass(frozen=True)
class InputColumn:
    """A column of an input. Each property scans the input at most once, when it is first read."""

    table: InputTable
    name: str
    type_name: str
    # The unit of measurement that is removed from its cells, such as kg.
    unit: str | None = None
    # The reference's currency or percent sign, which is then the only one that is removed.
    expected_symbol: str | None = None

    @property
    def identifier(self) -> str:
        """The quoted name."""
        return DUCKDB.quote_identifier(self.name)

    @property
    def is_text(self) -> bool:
        """Whether the column is stored as text, and not marked as categorical by its data frame."""
        return self.type_name == "VARCHAR" and self.name not in self.table.staged.categorical_names

    @cached_property
    def written_forms(self) -> FormCounts:
        """The forms of the cells as they are written."""
        connection, staged = self.table.connection, self.table.staged
        if staged.typing is not Typing.NONE:
            forms = self.table.sample_forms[self.name]
            if forms.keys() - MISSING_FORMS and CONVERTIBLE_FORMS.isdisjoint(forms):
                return forms
        return count_forms(connection, staged.sql, self.identifier)

    @cached_property
    def quantity_unit(self) -> str | None:
        """The unit, if the cells are measurements such as 50.12 kg."""
        table = self.table
        if not self.is_text or (
            table.staged.typing is Typing.FIXED and self.name not in table.quantity_names
        ):
            return None
        return find_quantity_unit(table.connection, table.staged.sql, self.identifier, self.written_forms)

    @cached_property
    def number_symbol(self) -> str | None:
        """The currency or percent sign, if the cells are numbers such as $50.12."""
        if not self.is_text:
            return None
        table = self.table
        return find_number_symbol(table.connection, table.staged.sql, self.identifier, self.written_forms)

    @cached_property
    def cell(self) -> str:
        """SQL for the text, without a number's unit and formatting."""
        if self.unit:
            return remove_unit(self.identifier, self.unit)
        if "formatted_number" not in self.written_forms:
            return self.identifier
        return remove_formatting(self.identifier, self.expected_symbol or self.number_symbol)

    @cached_property
    def forms(self) -> FormCounts:
        """The forms of `cell`."""
        if self.cell == self.identifier:
            return self.written_forms
        return count_forms(self.table.connection, self.table.staged.sql, self.identifier, self.cell)

    @property
    def value_forms(self) -> set[str]:
        """The forms of the cells that are not missing."""
        return self.forms.keys() - MISSING_FORMS

    @property
    def is_number_sql(self) -> str:
        """The condition that a cell is a number."""
        return f"{render_form(self.cell)} in {render_list(NUMERIC_FORMS)}"

    @property
    def is_missing_sql(self) -> str:
        """The condition that a cell among numbers is missing."""
        return f"{self.identifier} in {render_list([*MISSING_MARKERS, *PLACEHOLDERS, 'NA'])}"

    @cached_property
    def kind(self) -> Kind:
        """What this input alone shows."""
        if not self.is_text:
            return _get_stored_kind(self.type_name)
        is_typed = self.table.staged.typing is not Typing.NONE
        if not self.value_forms:
            return Kind.TEXT if is_typed and self.forms else Kind.EMPTY
        # An input with types of its own could have stored these as integers or booleans.
        if is_typed and self.written_forms.keys() in ({"integer"}, {"boolean"}):
            return Kind.TEXT
        for form, kind in SINGLE_FORM_KINDS.items():
            if self.value_forms == {form}:
                return kind
        if self._holds_numbers():
            return Kind.NUMBER
        date_count, other_count = self.split_counts(DATE_FORMS)
        return (
            Kind.DATE if "zoned_date" not in self.forms and is_stray(other_count, date_count) else Kind.TEXT
        )

    @cached_property
    def has_spelled_numbers(self) -> bool:
        """Whether a conversion to numbers would change the text of a cell, such as 1.10, 007 or $5."""
        if self.type_name != "VARCHAR":
            return False
        is_plain = f"regexp_full_match({self.identifier}, {DUCKDB.quote_literal(PLAIN_NUMBER)})"
        return bool(self._fetch_distinct("1", f"where not {is_plain} and {self.is_number_sql} limit 1"))

    def holds_only(self, words: Collection[str]) -> bool:
        """Return whether the column is text whose values are all among the lowercase `words`."""
        if self.type_name != "VARCHAR" or self.table.first_cells[self.name].lower() not in words:
            return False
        return not self._fetch_distinct(
            "1", f"where lower({self.identifier}) not in {render_list(words)} limit 1"
        )

    def list_present(self, values: Collection[str]) -> list[str]:
        """Return those of `values` that a cell holds."""
        condition = f"where {self.identifier} in {render_list(values)}"
        return [str(value) for (value,) in self._fetch_distinct(self.identifier, condition)]

    def split_counts(self, forms: Collection[str]) -> tuple[int, int]:
        """Return the number of cells that have one of `forms`, and of the others that are not missing."""
        return count_cells(self.forms, forms), count_cells(self.forms, self.value_forms.difference(forms))

    def locate_cell(self, cell: str) -> str:
        """Return the file, the line and the column of the first cell that equals `cell`."""
        location = locate_cell(self.table.connection, self.table.staged.parts, self.name, cell)
        return f"{location}: column {self.identifier}"

    def _holds_numbers(self) -> bool:
        has_decimals = not DECIMAL_MARKS.isdisjoint(self.forms)
        number_count, other_count = self.split_counts(NUMERIC_FORMS)
        # Leading zeros mark codes, unless the column also holds decimals.
        if ("code" in self.forms and not has_decimals) or number_count <= other_count:
            return False
        if is_stray(other_count, number_count) or (self.unit and has_decimals):
            return True
        counts = dict(
            self._fetch_distinct(
                f"{self.is_number_sql}, count(*)", f"where not {self.is_missing_sql} group by 1"
            )
        )
        return bool(counts[True] >= MIN_DISTINCT_NUMBER_COUNT and counts[False] <= MAX_STRAY_WORD_COUNT)

    def _fetch_distinct(self, expressions: str, clauses: str) -> list[tuple[Any, ...]]:
        """Run a select over the column's distinct cells."""
        cells = f"(select distinct {self.identifier} from {self.table.staged.sql})"
        return self.table.connection.execute(f"select {expressions} from {cells} {clauses}").fetchall()


class InputTable:
    """The columns of an input, by lowercase name."""

    def __init__(self, connection: DuckDBPyConnection, staged: StagedInput) -> None:
        self.connection, self.staged = connection, staged
        self.sample = f"(from {staged.sql} limit {SAMPLE_ROW_COUNT})"
        self.columns = {
            name.lower(): InputColumn(self, name, type_name)
            for name, type_name in get_column_types(connection, staged.sql).items()
        }

    @cached_property
    def first_cells(self) -> dict[str, str]:
        """Each text column's first value, or an empty string if its first rows have none."""
        return self._aggregate_sample(lambda column: f"coalesce(any_value({column}), '')")

    @cached_property
    def sample_forms(self) -> dict[str, FormCounts]:
        """The forms of each text column's first rows."""
        counts = count_forms_by_column(
            self.connection, self.sample, [column.identifier for column in self._text_columns]
        )
        return {column.name: each for column, each in zip(self._text_columns, counts, strict=True)}

    @cached_property
    def quantity_names(self) -> set[str]:
        """The text columns whose first rows hold a number with a unit."""
        matches = self._aggregate_sample(lambda column: f"bool_or({render_match(column, 'quantity')})")
        return {name for name, has_quantity in matches.items() if has_quantity}

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks of a CSV file's numeric columns."""
        marks: set[str] = set()
        for column in self.columns.values() if self.staged.delimiter else ():
            number_count, other_count = column.split_counts(NUMBER_FORMS)
            if is_stray(other_count, number_count):
                marks |= DECIMAL_MARKS.intersection(column.forms)
        return marks

    @property
    def _text_columns(self) -> list[InputColumn]:
        return [column for column in self.columns.values() if column.type_name == "VARCHAR"]

    def _aggregate_sample(self, render_aggregate: Callable[[str], str]) -> dict[str, Any]:
        """Return an aggregate of the first rows of each text column. One query serves a wide table."""
        columns = self._text_columns
        aggregates = ", ".join(render_aggregate(column.identifier) for column in columns)
        [row] = self.connection.execute(f"select {aggregates} from {self.sample}").fetchall()
        return {column.name: value for column, value in zip(columns, row, strict=True)}


def _get_stored_kind(type_name: str) -> Kind:
    if type_name == "INTERVAL":
        return Kind.DURATION
    return {
        **dict.fromkeys((Family.INTEGER, Family.FLOAT, Family.DOUBLE), Kind.NUMBER),
        Family.BOOLEAN: Kind.BOOLEAN,
        Family.TEXT: Kind.TEXT,
    }.get(get_family(remove_enum_values(type_name)), Kind.OTHER)
