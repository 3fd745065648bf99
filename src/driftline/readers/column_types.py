"""Chooses the type of each text column from all of its cells.

DuckDB's own inference reads decimal commas as text and yes/no as booleans, and it guesses at 1.234 and
01/02/2024 without a message.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.cell_forms import (
    MISSING_FORMS,
    MISSING_MARKERS,
    PLACEHOLDERS,
    AmbiguousCellError,
    FormCounts,
    count_cells,
    count_forms,
    render_form,
    render_list,
)
from driftline.readers.dates import DATE_FORMS, parse_date
from driftline.readers.numbers import DECIMAL_MARKS, NUMBER_FORMS, normalize_number, remove_formatting
from driftline.readers.source import Source
from driftline.readers.sql import get_column_types, replace_columns
from driftline.readers.staging import StagedRows, locate_cell

# Up to this share of a column's cells, or one cell, may be stray words.
MAX_STRAY_SHARE = 0.01
# More are allowed if they repeat a few words among many distinct numbers. 0, 1, 2 and 3+ are categories.
MAX_STRAY_WORD_COUNT = 5
MIN_DISTINCT_NUMBER_COUNT = 20
# A typed input's text column is scanned in full only if its first rows hold numbers or dates.
SAMPLE_ROW_COUNT = 1000

_SINGLE_FORM_TYPES = {"integer": "bigint", "boolean": "boolean", "zoned_date": "timestamptz"}


@dataclass(frozen=True)
class _Column:
    name: str
    identifier: str
    cell: str
    """SQL for the text, without number formatting."""

    forms: FormCounts
    """The forms of `cell`."""

    @property
    def value_forms(self) -> set[str]:
        return self.forms.keys() - MISSING_FORMS

    def split_counts(self, forms: Collection[str]) -> tuple[int, int]:
        """Return the number of cells that have one of `forms`, and of the others that are not missing."""
        return count_cells(self.forms, forms), count_cells(self.forms, self.value_forms.difference(forms))


class ColumnTyper:
    """Types the text columns of the union of `parts`."""

    def __init__(
        self, connection: DuckDBPyConnection, parts: Sequence[StagedRows], warn: Callable[[str], None]
    ) -> None:
        self._connection = connection
        self._parts = parts
        self._warn = warn
        union = " union all by name ".join(f"from {part.sql}" for part in parts)
        self._sql = parts[0].sql if len(parts) == 1 else f"({union})"
        column_types = get_column_types(connection, self._sql)
        self._text_names = [name for name, type_name in column_types.items() if type_name == "VARCHAR"]
        self._file_marks: set[str] = set()
        self._numeric_text_names: set[str] = set()

    def convert_file_columns(self) -> Source:
        """Type every text column. Raise InputError for an ambiguous one."""
        columns = [self._scan_column(name) for name in self._text_names]
        if self._parts[0].delimiter:
            for column in columns:
                number_count, other_count = column.split_counts(NUMBER_FORMS)
                if _is_stray(other_count, number_count):
                    self._file_marks |= DECIMAL_MARKS.intersection(column.forms)
        expressions = {}
        for column in columns:
            try:
                expressions[column.name] = self._convert_column(column) or self._convert_text(column)
            except AmbiguousCellError as error:
                raise InputError(f"{self._find_cell(column, error.cell)} {error.problem}") from None
        return self._create_source(expressions)

    def convert_typed_columns(
        self, skipped_names: Collection[str] = (), *, keep_types: bool = False
    ) -> Source:
        """Convert only the text columns that hold dates, formatted numbers, or numbers and stray words.

        The input has types of its own, so integers stay text. With `keep_types`, so does every column.
        """
        expressions = {}
        sample = f"(from {self._sql} limit {SAMPLE_ROW_COUNT})"
        convertible_forms = NUMBER_FORMS | DATE_FORMS | {"formatted_number", "zoned_date"}
        for name in self._text_names:
            if name in skipped_names:
                continue
            forms = count_forms(self._connection, sample, DUCKDB.quote_identifier(name))
            if forms.keys() - MISSING_FORMS and not convertible_forms.intersection(forms):
                continue
            column = self._scan_column(name)
            if column.forms.keys() == {"integer"} and column.cell == column.identifier:
                continue
            try:
                expression = self._convert_number(column) if keep_types else self._convert_column(column)
            except AmbiguousCellError as error:
                self._warn(f"{self._find_cell(column, error.cell)} {error.problem} It is read as text.")
                continue
            if expression and (not keep_types or name in self._numeric_text_names):
                expressions[name] = expression
        return self._create_source(expressions)

    def _create_source(self, expressions: dict[str, str]) -> Source:
        return Source(replace_columns(self._sql, expressions), frozenset(self._numeric_text_names))

    def _scan_column(self, name: str) -> _Column:
        identifier = DUCKDB.quote_identifier(name)
        forms = count_forms(self._connection, self._sql, identifier)
        if "formatted_number" not in forms:
            return _Column(name, identifier, identifier, forms)
        cell = remove_formatting(self._connection, self._sql, identifier, forms)
        return _Column(name, identifier, cell, count_forms(self._connection, self._sql, identifier, cell))

    def _convert_column(self, column: _Column) -> str | None:
        for form, type_name in _SINGLE_FORM_TYPES.items():
            if column.value_forms == {form}:
                return f"try_cast({column.cell} as {type_name})"
        return self._convert_number(column) or self._convert_date(column)

    def _convert_number(self, column: _Column) -> str | None:
        # Leading zeros mark codes, unless the column also holds decimals.
        if "code" in column.forms and DECIMAL_MARKS.isdisjoint(column.forms):
            return None
        number_forms = NUMBER_FORMS | {"code"}
        number_count, other_count = column.split_counts(number_forms)
        if number_count <= other_count:
            return None
        is_number = f"{render_form(column.cell)} in {render_list(number_forms)}"
        is_missing = f"{column.identifier} in {render_list([*MISSING_MARKERS, *PLACEHOLDERS, 'NA'])}"
        if not _is_stray(other_count, number_count):
            [(distinct_number_count, word_count)] = self._connection.execute(
                f"select count_if(is_number), count_if(not is_number) from (select {is_number} as is_number"
                f" from (select distinct {column.identifier} from {self._sql} where not {is_missing}))"
            ).fetchall()
            if distinct_number_count < MIN_DISTINCT_NUMBER_COUNT or word_count > MAX_STRAY_WORD_COUNT:
                return None
        has_semicolons = self._parts[0].delimiter == ";"
        number = normalize_number(column.cell, column.forms, self._file_marks, has_semicolons=has_semicolons)
        if not other_count:
            return f"try_cast(case when not {is_missing} then {number} end as double)"
        self._warn_of_stray_cells(column, number_forms, "numbers")
        self._numeric_text_names.add(column.name)
        return f"case when {is_missing} then null when {is_number} then {number} else {column.identifier} end"

    def _convert_date(self, column: _Column) -> str | None:
        date_count, other_count = column.split_counts(DATE_FORMS)
        if "zoned_date" in column.forms or not _is_stray(other_count, date_count):
            return None
        timestamp = parse_date(column.identifier, column.forms)
        if not other_count:
            return timestamp
        self._warn_of_stray_cells(column, DATE_FORMS, "dates")
        return f"case when {render_form(column.identifier)} in {render_list(DATE_FORMS)} then {timestamp} end"

    def _convert_text(self, column: _Column) -> str:
        numeric_count, other_count = column.split_counts(NUMBER_FORMS | {"formatted_number", "quantity"})
        other_forms = sorted(column.value_forms - NUMBER_FORMS - {"code"})
        if other_forms and numeric_count > other_count:
            self._warn(
                f"{self._find_cell(column, column.forms[other_forms[0]].example)} looks numeric but is "
                "read as text, because of cells like this one. "
                "If it is a number, leave only numbers and empty cells."
            )
        markers = [*MISSING_MARKERS, "NA"]
        if "na" in column.forms and "capitals" in column.forms and "text" not in column.forms:
            markers.remove("NA")
            self._warn(
                f"{self._find_cell(column, 'NA')} holds NA among codes like "
                f"{column.forms['capitals'].example}, "
                "so NA is read as a code. If it means missing, leave those cells empty."
            )
        return f"case when {column.identifier} not in {render_list(markers)} then {column.identifier} end"

    def _warn_of_stray_cells(self, column: _Column, forms: Collection[str], noun: str) -> None:
        stray_count = column.split_counts(forms)[1]
        example = column.forms[min(column.value_forms.difference(forms))].example
        self._warn(
            f"{self._find_cell(column, example)} holds {noun}, but this cell is unreadable "
            f"({stray_count:,} in all)."
        )

    def _find_cell(self, column: _Column, cell: str) -> str:
        return f"{locate_cell(self._connection, self._parts, column.name, cell)}: column {column.identifier}"


def _is_stray(other_count: int, expected_count: int) -> bool:
    return other_count < expected_count and other_count <= max(1, MAX_STRAY_SHARE * expected_count)
