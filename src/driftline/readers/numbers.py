"""Converts text to numbers: decimal marks, thousands separators, units, currency and percent signs."""

from collections.abc import Set

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.privacy.rule import mask_digits
from driftline.readers.cell_forms import (
    GROUP_SEPARATOR,
    MISSING_FORMS,
    QUANTITY_UNIT,
    UNIT,
    AmbiguousCellError,
    FormCounts,
    count_cells,
    render_match,
)

DECIMAL_MARKS = frozenset({"point", "comma"})
UNCLEAR_FORMS = frozenset({"comma_or_thousands", "point_or_thousands"})
NUMBER_FORMS = DECIMAL_MARKS | UNCLEAR_FORMS | {"integer", "exponent"}
# With fewer distinct numbers, cells such as 3+ or 5 kg are more likely categories.
MIN_DISTINCT_NUMBER_COUNT = 20
MAX_ABBREVIATION_LENGTH = 3


def find_quantity_unit(
    connection: DuckDBPyConnection, sql: str, column: str, forms: FormCounts
) -> str | None:
    """Return the unit that most cells of `column` have, if it follows many distinct numbers."""
    half_count = count_cells(forms, forms.keys() - MISSING_FORMS) / 2
    if count_cells(forms, ["quantity"]) <= half_count:
        return None
    rows = connection.execute(
        f"select regexp_extract({column}, '{QUANTITY_UNIT}$') from {sql}"
        f" where {render_match(column, 'quantity')} group by 1"
        f" having count(*) > {half_count} and count(distinct {column}) >= {MIN_DISTINCT_NUMBER_COUNT}"
    ).fetchall()
    return rows[0][0] if rows else None


def remove_unit(column: str, unit: str) -> str:
    """Return SQL for `column` without `unit` and group separators. Cells in another unit stay unreadable."""
    # A word such as days also has a singular. An abbreviation such as ms has none.
    unit = f"{unit.removesuffix('s')}s?" if len(unit) > MAX_ABBREVIATION_LENGTH else unit
    pattern = DUCKDB.quote_literal(f"{GROUP_SEPARATOR}|{unit}$")
    number = f"regexp_replace({column}, {pattern}, '', 'g')"
    return f"case when {render_match(column, 'quantity')} then {number} else {column} end"


def find_number_symbol(
    connection: DuckDBPyConnection, sql: str, column: str, forms: FormCounts
) -> str | None:
    """Return the commonest currency or percent sign, except for percentages among more plain numbers."""
    if "formatted_number" not in forms:
        return None
    rows = connection.execute(
        f"select regexp_extract({column}, '{UNIT}') as unit, count(*) from {sql}"
        f" where {render_match(column, 'formatted_number')} and regexp_matches({column}, '{UNIT}')"
        " group by 1 order by 2 desc, 1 limit 1"
    ).fetchall()
    return next(
        (unit for unit, count in rows if unit != "%" or count > count_cells(forms, NUMBER_FORMS)), None
    )


def remove_formatting(column: str, symbol: str | None) -> str:
    """Return SQL for `column` without `symbol`, group separators and accounting signs.

    Cells with another symbol stay unreadable.
    """
    is_formatted = render_match(column, "formatted_number")
    cell = f"replace({column}, {DUCKDB.quote_literal(symbol)}, '')" if symbol else column
    cell = f"regexp_replace({cell}, {DUCKDB.quote_literal(GROUP_SEPARATOR)}, '', 'g')"
    cell = rf"regexp_replace({cell}, '^\((.*)\)$|^(.*)-$|^\x{{2212}}(.*)$', '-\1\2\3')"
    return f"case when {is_formatted} then {cell} else {column} end"


def normalize_number(cell: str, forms: FormCounts, known_marks: Set[str], *, has_semicolons: bool) -> str:
    """Return SQL for the text `cell` with a decimal point and no thousands separators.

    `known_marks` are the decimal marks of other columns or the other side. They decide a number like 1,234.
    """
    own_marks, unclear_forms = DECIMAL_MARKS.intersection(forms), UNCLEAR_FORMS.intersection(forms)
    marks = own_marks or (known_marks if unclear_forms else {"point"})
    if marks == {"point"} or (not marks and unclear_forms == {"point_or_thousands"} and not has_semicolons):
        return f"replace({cell}, ',', '')"
    if marks == {"comma"}:
        return f"translate({cell}, ',.', '.')"
    counts = [forms[form] for form in sorted(own_marks or unclear_forms, reverse=True)]
    examples = " and ".join(mask_digits(count.example) for count in counts)
    raise AmbiguousCellError(
        min(reversed(counts), key=lambda count: count.cell_count).example,
        f"holds numbers like {examples}, so its decimal mark is unclear. "
        "Save the file with commas between cells, decimal points and no thousands separators.",
    )
