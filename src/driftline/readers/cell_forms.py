"""Classifies text cells by the form in which they are written."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB

# Missing in any column. NA is separate, because it is also the code of a country and of a region.
MISSING_MARKERS = ("N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "\\N")
# Missing only among numbers, dates and booleans.
PLACEHOLDERS = ("None", "na", "-", "?", ".", "\u2013", "\u2014", "")
MISSING_FORMS = frozenset({"na", "missing", "placeholder"})
# Up to this share of a column's cells, or one cell, may be stray words.
MAX_STRAY_SHARE = 0.01

UNIT = r"%|(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY"
QUANTITY_UNIT = r"[\pL°/²³]*"
GROUP_SEPARATOR = r"[\p{Zs}'\x{2019}]"
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.]\d+)?)?(?:\p{Zs}?[AaPp][Mm])?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.]?,? "
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?)[.]?"
)
_DAY = r"\d\d?(st|nd|rd|th|[.])?"
_LATE_DAY = r"(1[3-9]|[23]\d)"
_YEAR = r"(\d\d|\d{4})"
_ISO_CLOCK = r"([ T]\d\d?:\d\d(:\d\d([.]\d+)?)?)?"
_ANY_CLOCK = rf"((,? | at |T){CLOCK})?"
_MAGNITUDE = rf"(\d[\d.,]*|[.]\d+|[1-9]\d{{0,2}}({GROUP_SEPARATOR}\d{{3}})+([.,]\d+)?)"

# A cell has the first form that it matches. The two tables are split to save matches on cells with no digit.
DIGIT_PATTERNS = {
    "integer": r"[+-]?(0|[1-9]\d{0,17})",
    "point_or_thousands": r"[+-]?[1-9]\d{0,2}[.]\d{3}",
    "code": r"\d+",
    "point": (
        r"[+-]?(?i:(\d+[.]\d*|[.]\d+)(e[+-]?\d+)?"
        r"|[1-9]\d{0,2}((,\d{2,3})*,\d{3}[.]\d+|(,\d{2,3})+,\d{3}))"
    ),
    "exponent": r"[+-]?\d+[eE][+-]?\d+",
    "comma_or_thousands": r"[+-]?[1-9]\d{0,2},\d{3}",
    "comma": r"[+-]?(?i:\d+,\d+(e[+-]?\d+)?|[1-9]\d{0,2}(([.]\d{3})+,\d+|([.]\d{3}){2}))",
    "iso_date": rf"\d{{4}}[-/]\d\d?[-/]\d\d?{_ISO_CLOCK}",
    "zoned_date": rf"\d{{4}}-\d\d-\d\d{_ISO_CLOCK}(Z| UTC|[+-]\d\d(:?\d\d)?)",
    "year_first": rf"(19|20)\d\d([-/]\d\d?[-/]\d\d?|[.]\d\d[.]\d\d){_ANY_CLOCK}",
    "day_first": rf"({_LATE_DAY}(/\d\d?/{_YEAR}|[-/]\d\d?[-/]\d{{4}})|\d\d?[.]\d\d?[.]\d{{4}}){_ANY_CLOCK}",
    "month_first": rf"\d\d?(/{_LATE_DAY}/{_YEAR}|[-/]{_LATE_DAY}[-/]\d{{4}}){_ANY_CLOCK}",
    "day_or_month_first": rf"\d\d?(/\d\d?/{_YEAR}|[-/]\d\d?[-/]\d{{4}}){_ANY_CLOCK}",
    "month_name": (
        rf"(?i)({WEEKDAY})?({_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}|{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}"
        rf"|\d{{4}}[-/ ]{_MONTH}[-/ ]{_DAY}|{_MONTH}[- ]\d{{4}}){_ANY_CLOCK}"
    ),
    "formatted_number": (
        rf"\p{{Zs}}*[-+\x{{2212}}(]?(({UNIT})\p{{Zs}}*)?[-\x{{2212}}(]?{_MAGNITUDE}"
        rf"(\p{{Zs}}*({UNIT}))?[-)]?\p{{Zs}}*"
    ),
    "duration": r"-?\d+ days? [+]?\d\d:\d\d:\d\d([.]\d+)?",
    # Without a space, a capital letter more often marks a code, such as the seat 12A.
    "quantity": rf"[-+]?{_MAGNITUDE}(\p{{Zs}}|[\p{{Ll}}°]){QUANTITY_UNIT}",
    "capitals": "[A-Z][A-Z0-9]{1,3}",
}
WORD_PATTERNS = {
    "na": "NA",
    "missing": "|".join(map(re.escape, MISSING_MARKERS)),
    "placeholder": "|".join(map(re.escape, PLACEHOLDERS)),
    "exponent": "[+-]?(?i:inf|infinity)",
    "boolean": "(?i:true|false)",
    "capitals": "[A-Z]{2,4}",
}


@dataclass(frozen=True)
class FormCount:
    """The cells of a column that have one form."""

    cell_count: int
    example: str
    """A cell as it is written in the input."""


type FormCounts = Mapping[str, FormCount]


def render_form(cell: str) -> str:
    """Return SQL for the name of the form of the text expression `cell`. No match gives `text`."""

    def render_branches(patterns: Mapping[str, str]) -> str:
        return " ".join(
            f"when regexp_full_match({cell}, {DUCKDB.quote_literal(pattern)}) then '{form}'"
            for form, pattern in patterns.items()
        )

    # The first branch is a fast path: a cast costs less than the patterns.
    return f"""case
        when contains({cell}, '.') and {cell} not like '%.___' and try_cast({cell} as double) is not null
            then 'point'
        when regexp_matches({cell}, '[0-9]') then case {render_branches(DIGIT_PATTERNS)} else 'text' end
        {render_branches(WORD_PATTERNS)} else 'text' end"""


def render_match(cell: str, form: str) -> str:
    """Return the condition that the text expression `cell` matches the pattern of `form`."""
    return f"regexp_full_match({cell}, {DUCKDB.quote_literal(DIGIT_PATTERNS[form])})"


def count_forms(connection: DuckDBPyConnection, sql: str, column: str, cell: str | None = None) -> FormCounts:
    """Count the forms of the quoted `column` of `sql`, or of the expression `cell` derived from it."""
    return _count_keyed_forms(connection, f"select 0, {cell or column}, {column} from {sql}")[0]


def count_forms_by_column(
    connection: DuckDBPyConnection, sql: str, columns: Sequence[str]
) -> list[FormCounts]:
    """Count the forms of each quoted column in one query, which compiles the patterns once."""
    # The items of a list must have one collation.
    items = ", ".join(f'{column} collate "C"' for column in columns)
    cells = f"select unnest(range({len(columns)})) as key, unnest([{items}]) as cell from {sql}"
    counts = _count_keyed_forms(connection, f"select key, cell, cell from ({cells})")
    return [counts[index] for index in range(len(columns))]


def _count_keyed_forms(connection: DuckDBPyConnection, select: str) -> Mapping[int, FormCounts]:
    counts: defaultdict[int, dict[str, FormCount]] = defaultdict(dict)
    for key, form, cell_count, example in connection.execute(
        f"select key, {render_form('cell')} as form, count(*), min(original)"
        f" from ({select}) as cells (key, cell, original)"
        " where original is not null group by key, form order by form"
    ).fetchall():
        counts[key][form] = FormCount(cell_count, example)
    return counts


def count_cells(forms: FormCounts, names: Collection[str]) -> int:
    """Return the number of cells that have one of the forms `names`."""
    return sum(count.cell_count for form, count in forms.items() if form in names)


def is_stray(other_count: int, expected_count: int) -> bool:
    """Return whether `other_count` cells are too few to change the type of `expected_count` cells."""
    return other_count < expected_count and other_count <= max(1, MAX_STRAY_SHARE * expected_count)


def render_list(values: Collection[str]) -> str:
    """Return a parenthesised list of string literals, for use after IN."""
    return f"({', '.join(map(DUCKDB.quote_literal, sorted(values)))})"


class AmbiguousCellError(Exception):
    """A column can be read in two ways. The caller adds the file, the line and the column to `problem`."""

    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(problem)
        self.cell = cell
        self.problem = problem
