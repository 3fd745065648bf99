"""Converts text to numbers: decimal marks, thousands separators, currency and percent signs."""

from collections.abc import Set

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.readers.cell_forms import (
    DIGIT_PATTERNS,
    GROUP_SEPARATOR,
    UNIT,
    AmbiguousCellError,
    FormCounts,
    count_cells,
)

DECIMAL_MARKS = frozenset({"point", "comma"})
UNCLEAR_FORMS = frozenset({"comma_or_thousands", "point_or_thousands"})
NUMBER_FORMS = DECIMAL_MARKS | UNCLEAR_FORMS | {"integer", "exponent"}
# A longer number may identify somebody, so messages do not quote it.
MAX_QUOTED_LENGTH = 8


def remove_formatting(connection: DuckDBPyConnection, sql: str, column: str, forms: FormCounts) -> str:
    """Return SQL for `column` without its most frequent unit, group separators and accounting signs.

    Cells in another unit stay unreadable, as do percentages that are outnumbered by plain numbers.
    """
    is_formatted = f"regexp_full_match({column}, {DUCKDB.quote_literal(DIGIT_PATTERNS['formatted_number'])})"
    row = connection.execute(
        f"select regexp_extract({column}, '{UNIT}') as unit, count(*) from {sql}"
        f" where {is_formatted} and regexp_matches({column}, '{UNIT}') group by 1 order by 2 desc, 1 limit 1"
    ).fetchone()
    cell = column
    if row and (row[0] != "%" or row[1] > count_cells(forms, NUMBER_FORMS)):
        cell = f"replace({cell}, {DUCKDB.quote_literal(row[0])}, '')"
    cell = f"regexp_replace({cell}, {DUCKDB.quote_literal(GROUP_SEPARATOR)}, '', 'g')"
    cell = rf"regexp_replace({cell}, '^\((.*)\)$|^(.*)-$|^\x{{2212}}(.*)$', '-\1\2\3')"
    return f"case when {is_formatted} then {cell} else {column} end"


def normalize_number(cell: str, forms: FormCounts, file_marks: Set[str], *, has_semicolons: bool) -> str:
    """Return SQL for the text `cell` with a decimal point and no thousands separators.

    `file_marks` are the decimal marks of the other columns, which decide numbers such as 1,234.
    """
    own_marks, unclear_forms = DECIMAL_MARKS.intersection(forms), UNCLEAR_FORMS.intersection(forms)
    marks = own_marks or (file_marks if unclear_forms else {"point"})
    if marks == {"point"} or (not marks and unclear_forms == {"point_or_thousands"} and not has_semicolons):
        return f"replace({cell}, ',', '')"
    if marks == {"comma"}:
        return f"translate({cell}, ',.', '.')"
    counts = [forms[form] for form in sorted(own_marks or unclear_forms, reverse=True)]
    examples = " and ".join(count.example for count in counts)
    if any(len(count.example) > MAX_QUOTED_LENGTH for count in counts):
        examples = "numbers with commas or points"
    raise AmbiguousCellError(
        min(reversed(counts), key=lambda count: count.cell_count).example,
        f"holds {examples}, so its decimal mark is unclear. "
        "Save the file with commas between cells, decimal points and no thousands separators.",
    )
