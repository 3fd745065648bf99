"""Decides the type of each text column for both sides together, from its use and the cells of each side.

DuckDB's own inference sees one file, reads decimal commas as text and yes/no as booleans, and guesses at
1.234 and 01/02/2024 without a message.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from driftline.config.column_uses import Use
from driftline.errors import InputError
from driftline.readers.cell_forms import MISSING_MARKERS, AmbiguousCellError, render_form, render_list
from driftline.readers.dates import DATE_FORMS, parse_date, parse_duration
from driftline.readers.input_columns import NUMERIC_FORMS, InputColumn, Kind
from driftline.readers.numbers import DECIMAL_MARKS, NUMBER_FORMS, UNCLEAR_FORMS, normalize_number
from driftline.readers.staging import Typing
from driftline.readers.vectors import parse_vectors

BOOLEAN_WORDS = ("true", "false")
CAST_TYPES = {Kind.BOOLEAN: "boolean", Kind.ZONED_DATE: "timestamptz"}


@dataclass(frozen=True)
class Conversion:
    """The expression that reads a text column."""

    sql: str
    # Whether the result is text that holds numbers, so that the monitor can count the unreadable cells.
    is_numeric_text: bool = False


class ColumnPair:
    """A column on the sides that have it, the reference first.

    The reference sets the kind and the unit, so that a fault in production shows as unreadable values. Either
    side settles what the other leaves open, such as the order of day and month.
    """

    def __init__(self, columns: Sequence[InputColumn], use: Use, warn: Callable[[str], None]) -> None:
        is_key = use in (Use.KEY, Use.VERSION)
        unit = None if is_key else columns[0].quantity_unit
        self.columns = [replace(column, unit=unit) if unit else column for column in columns]
        # Parquet's text is not parsed, so it is not scanned for a symbol either.
        if len(columns) > 1 and not _is_declared_text(columns[0]) and (symbol := columns[0].number_symbol):
            self.columns[1] = replace(self.columns[1], expected_symbol=symbol)
        self._use, self._is_key, self._warn = use, is_key, warn

    def convert_side(self, index: int) -> Conversion | None:
        """Return how to read `columns[index]`, or None to leave it. An ambiguous file raises InputError."""
        column = self.columns[index]
        return self._convert_column(column) or self._trim_like_csv(column)

    def _trim_like_csv(self, column: InputColumn) -> Conversion | None:
        """A CSV file's cells are trimmed, so the same text must be trimmed on the other side too."""
        has_one_csv = self._get_other(column).table.staged.delimiter and not column.table.staged.delimiter
        return (
            Conversion(f"trim({column.identifier})")
            if has_one_csv and column.type_name == "VARCHAR"
            else None
        )

    def _convert_column(self, column: InputColumn) -> Conversion | None:
        if column.holds_only(BOOLEAN_WORDS) and self._get_other(column).holds_only(("0", "1")):
            return Conversion(f"try_cast({column.identifier} as boolean)")
        if not column.is_text:
            return None
        try:
            return self._convert_values(column) or self._convert_text(column)
        except AmbiguousCellError as error:
            message = f"{column.locate_cell(error.cell)} {error.problem}"
        # The monitor scores no value of an unused column, and a key's or a broken feed's values as they are.
        if self._use is not Use.UNUSED and not self._is_key and column.kind is not Kind.TEXT:
            if column.table.staged.typing is Typing.NONE:
                raise InputError(message)
            self._warn(f"{message} It is read as text.")
        return self._convert_text(column)

    def _get_other(self, column: InputColumn) -> InputColumn:
        """Return the column on the other side, or `column` itself if there is none."""
        return self.columns[-1] if column is self.columns[0] else self.columns[0]

    @cached_property
    def _kinds(self) -> list[Kind]:
        """What each side holds. A typed file's text is text, unless the other side holds numbers."""
        kinds = [Kind.TEXT if _is_declared_text(column) else column.kind for column in self.columns]
        if Kind.NUMBER not in kinds:
            return kinds
        return [
            Kind.NUMBER if column.kind is Kind.NUMBER else kind
            for column, kind in zip(self.columns, kinds, strict=True)
        ]

    @cached_property
    def _holds_labels(self) -> bool:
        """Whether numbers are labels that a conversion would change, as it would merge 1.1 and 1.10."""
        are_labels = self._is_key or (self._kinds[0] is Kind.TEXT and self._use not in (Use.NUMBER, Use.TIME))
        return are_labels and any(column.has_spelled_numbers for column in self.columns)

    def _convert_values(self, column: InputColumn) -> Conversion | None:
        if self._use is Use.EMBEDDING:
            vectors = parse_vectors(column)
            return Conversion(vectors) if vectors else None
        kind = self._kinds[0] if column is self.columns[0] else self._kinds[-1]
        if Kind.DURATION in self._kinds and (kind is not Kind.NUMBER or column.unit):
            return Conversion(parse_duration(column.identifier))
        if kind in CAST_TYPES:
            return Conversion(f"try_cast({column.identifier} as {CAST_TYPES[kind]})")
        if kind is Kind.DATE:
            return self._convert_dates(column)
        if kind is Kind.NUMBER:
            return self._convert_labels(column) if self._holds_labels else self._convert_numbers(column)
        expects_numbers = self._use is Use.NUMBER or (self._kinds[0] is Kind.NUMBER and not self._is_key)
        if expects_numbers and all(column.split_counts(NUMERIC_FORMS)):
            return self._convert_numbers(column)
        return None

    def _convert_numbers(self, column: InputColumn) -> Conversion:
        number, other_count = self._normalize_number(column), column.split_counts(NUMERIC_FORMS)[1]
        if other_count:
            self._warn_of_stray_cells(column, NUMERIC_FORMS, "numbers")
        if other_count or column.table.staged.typing in (Typing.FIXED, Typing.PER_VALUE):
            return Conversion(_replace_numbers(column, number), is_numeric_text=True)
        if column.value_forms == {"integer"}:
            return Conversion(f"try_cast({column.cell} as bigint)")
        return Conversion(f"try_cast(case when not {column.is_missing_sql} then {number} end as double)")

    def _convert_labels(self, column: InputColumn) -> Conversion | None:
        """Keep each number's digits. If both sides hold numbers, their formatting may still differ."""
        if Kind.TEXT in self._kinds:
            return None
        number = self._normalize_number(column)
        # A version is shown as it is written, and its monitor matches 1 with 1.0.
        if self._use is not Use.VERSION:
            number = rf"regexp_replace({number}, '\.0+$', '')"
        return Conversion(_replace_numbers(column, number))

    def _normalize_number(self, column: InputColumn) -> str:
        delimiter, other = column.table.staged.delimiter, self._get_other(column)
        known_marks: Collection[str] = ()
        if UNCLEAR_FORMS.intersection(column.forms):
            known_marks = column.table.decimal_marks
            # Two CSV files with different delimiters may come from different locales.
            is_same_locale = len({delimiter, other.table.staged.delimiter} - {None}) < 2
            if not known_marks and other.is_text and is_same_locale:
                known_marks = DECIMAL_MARKS.intersection(other.forms)
        return normalize_number(column.cell, column.forms, set(known_marks), has_semicolons=delimiter == ";")

    def _convert_dates(self, column: InputColumn) -> Conversion:
        other = self._get_other(column)
        timestamp = parse_date(
            column.identifier,
            column.forms,
            other.forms if other.is_text else {},
            # A date that no setting names is left out of the features.
            needs_order=self._use not in (Use.UNUSED, Use.DISCOVERED),
        )
        if not column.split_counts(DATE_FORMS)[1]:
            return Conversion(timestamp)
        self._warn_of_stray_cells(column, DATE_FORMS, "dates")
        is_date = f"{render_form(column.identifier)} in {render_list(DATE_FORMS)}"
        return Conversion(f"case when {is_date} then {timestamp} end")

    def _convert_text(self, column: InputColumn) -> Conversion | None:
        """Replace a file's markers of missing values with NULL."""
        if column.table.staged.typing is not Typing.NONE:
            return None
        numeric_count, other_count = column.split_counts(NUMBER_FORMS | {"formatted_number", "quantity"})
        other_forms = sorted(column.value_forms - NUMERIC_FORMS)
        if other_forms and numeric_count > other_count and not self._is_key and self._use is not Use.UNUSED:
            self._warn(
                f"{column.locate_cell(column.forms[other_forms[0]].example)} looks numeric but is "
                "read as text, because of cells like this one. "
                "If it is a number, leave only numbers and empty cells."
            )
        if not (markers := self._list_missing_markers(column)):
            return None
        return Conversion(
            f"case when {column.identifier} not in {render_list(markers)} then {column.identifier} end"
        )

    def _list_missing_markers(self, column: InputColumn) -> set[str]:
        markers, other = {*MISSING_MARKERS, "NA"}, self._get_other(column)
        if {"na", "missing"}.isdisjoint(column.forms):
            return markers
        # A typed input has NULL for missing values, so a marker that it holds is a value.
        if other.table.staged.typing is not Typing.NONE and other.type_name == "VARCHAR":
            markers.difference_update(other.list_present(markers))
        if "na" not in column.forms or "NA" not in markers:
            return markers
        forms = next(each.forms for each in self.columns if each.is_text and "na" in each.forms)
        if "capitals" in forms and "text" not in forms:
            markers.remove("NA")
            self._warn(
                f"{column.locate_cell('NA')} holds NA among codes like {forms['capitals'].example}, "
                "so NA is read as a code. If it means missing, leave those cells empty."
            )
        return markers

    def _warn_of_stray_cells(self, column: InputColumn, forms: Collection[str], noun: str) -> None:
        stray_count = column.split_counts(forms)[1]
        example = column.forms[min(column.value_forms.difference(forms))].example
        self._warn(
            f"{column.locate_cell(example)} holds {noun}, but this cell is unreadable "
            f"({stray_count:,} in all)."
        )


def _is_declared_text(column: InputColumn) -> bool:
    """Return whether a file or a database stores the column as text, and it holds no measurements."""
    typing = column.table.staged.typing
    if not column.is_text or column.unit or typing in (Typing.NONE, Typing.FRAME):
        return False
    # One stray word makes a SQLite column of numbers text.
    return (
        typing is Typing.FIXED or column.kind is not Kind.NUMBER or not column.split_counts(NUMERIC_FORMS)[1]
    )


def _replace_numbers(column: InputColumn, number: str) -> str:
    return (
        f"case when {column.is_missing_sql} then null when {column.is_number_sql} then {number} "
        f"else {column.identifier} end"
    )
