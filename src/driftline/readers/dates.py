"""Converts text to timestamps."""

from driftline.privacy.rule import mask_digits
from driftline.readers.cell_forms import CLOCK, WEEKDAY, AmbiguousCellError, FormCounts

DATE_FORMS = frozenset(
    {"iso_date", "year_first", "day_first", "month_first", "day_or_month_first", "month_name"}
)
# A two-digit year comes first, because %Y would read 24 as the year 24.
MONTH_NAME_FORMATS = ["%d %b %y", "%d %b %Y", "%b %d %y", "%b %d %Y", "%Y %b %d", "%b %Y"]
ORDER_FORMATS = {"day_first": ["%d %m %y", "%d %m %Y"], "month_first": ["%m %d %y", "%m %d %Y"]}
ISO_DURATION = r"(-?)P(?:(-?\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"
CLOCK_FORMATS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%n", "%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%n%p"]


def parse_date(cell: str, forms: FormCounts, other_forms: FormCounts, *, needs_order: bool) -> str:
    """Return SQL for the timestamp of the text `cell`, whose dates have the given `forms`.

    If those leave the order of day and month open, `other_forms`, from the other side, settle it. Without
    `needs_order`, it may stay open, and the timestamps only show which cells are dates.
    """
    date_forms = DATE_FORMS.intersection(forms)
    if date_forms == {"iso_date"}:
        return f"try_cast({cell} as timestamp)"
    formats = _choose_numeric_formats(forms, other_forms, needs_order)
    formats += MONTH_NAME_FORMATS if "month_name" in forms else []
    date = f"lower(regexp_replace({cell}, '(,? | at |T){CLOCK}$', ''))"
    if "month_name" in forms:
        date = rf"regexp_replace({date}, '^{WEEKDAY}|(\d)(?:st|nd|rd|th)', '\1', 'g')"
        date = rf"regexp_replace({date}, '([a-z]{{3}})[a-z]*', ' \1 ')"
    date = f"trim(regexp_replace({date}, '[-/., ]+', ' ', 'g'))"
    clock = rf"regexp_replace(regexp_extract({cell}, '{CLOCK}$'), '\p{{Zs}}', '')"
    time = f"try_strptime(coalesce(nullif({clock}, ''), '0:00'), {CLOCK_FORMATS})::timestamp::time"
    return f"try_strptime({date}, {[*formats, '%Y %m %d']})::date + {time}"


def parse_duration(cell: str) -> str:
    """Return SQL for the interval of the text `cell`, as pandas, Python's timedelta or ISO 8601 writes it."""
    parts = f"regexp_extract({cell}, '{ISO_DURATION}', ['sign', 'day', 'hour', 'minute', 'second'])"
    seconds = " + ".join(
        f"coalesce(try_cast({parts}['{name}'] as double), 0) * {length}"
        for name, length in (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
    )
    sign = f"if({parts}['sign'] = '-', -1, 1)"
    # pandas writes minus one minute as -1 days +23:59:00, and Python as -1 day, 23:59:00.
    return f"""case when regexp_full_match({cell}, '{ISO_DURATION}')
        then to_microseconds(try_cast({sign} * ({seconds}) * 1e6 as bigint))
        else try_cast(translate({cell}, '+,', '') as interval) end"""


def _choose_numeric_formats(forms: FormCounts, other_forms: FormCounts, needs_order: bool) -> list[str]:
    if not (count := forms.get("month_first") or forms.get("day_or_month_first") or forms.get("day_first")):
        return []
    orders = (ORDER_FORMATS.keys() & forms) or (ORDER_FORMATS.keys() & other_forms)
    if len(orders) != 1 and needs_order:
        raise AmbiguousCellError(
            count.example,
            f"holds dates like {mask_digits(count.example)} and does not settle whether the day or the month "
            "comes first. Save them as year-month-day.",
        )
    return [each for order in sorted(orders or ORDER_FORMATS) for each in ORDER_FORMATS[order]]
