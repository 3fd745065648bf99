"""Converts the numbers of a time column to timestamps."""

import re
from collections.abc import Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.source import Source
from driftline.readers.sql import get_column_types, replace_columns

# Integers that spell a date, by digit count.
COMPACT_FORMATS = {8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}
# 1973 in seconds. Smaller numbers are more likely years or counters.
MIN_EPOCH_SECONDS = 1e8
# Spreadsheets count days from 1899-12-30. These are 1990 and 2050.
MIN_SERIAL_DAY, MAX_SERIAL_DAY = 32_874, 54_789
SAMPLE_ROW_COUNT = 10_000


def convert_epoch_columns(
    connection: DuckDBPyConnection, source: Source, label: str, time_columns: Sequence[str]
) -> Source:
    """Return `source` with the numeric columns among `time_columns` converted to timestamps."""
    time_names = {name.lower() for name in time_columns}
    expressions = {
        name: _parse_number(connection, source.sql, label, name)
        for name, type_name in get_column_types(connection, source.sql).items()
        if name.lower() in time_names
        and (
            name in source.numeric_text_columns
            or re.fullmatch(r"\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*", type_name)
        )
    }
    return replace(
        source,
        sql=replace_columns(source.sql, expressions),
        numeric_text_columns=source.numeric_text_columns.difference(expressions),
    )


def _parse_number(connection: DuckDBPyConnection, sql: str, label: str, name: str) -> str:
    column = DUCKDB.quote_identifier(name)
    number, integer = f"try_cast({column} as double)", f"try_cast({column} as bigint)"
    [(minimum, median, maximum)] = connection.execute(
        f"select min(number), median(number), max(number) from (select {number} as number from {sql}"
        f" where isfinite({number}) and {number} > 0 limit {SAMPLE_ROW_COUNT})"
    ).fetchall()
    digits = f"{median or 0:.0f}"
    if len(digits) in COMPACT_FORMATS and digits.startswith(("19", "20")):
        return f"try_strptime({integer}::text, '{COMPACT_FORMATS[len(digits)]}')"
    if median is not None and MIN_SERIAL_DAY <= minimum <= maximum <= MAX_SERIAL_DAY:
        return f"try(timestamp '1899-12-30' + to_milliseconds(round({number} * 86400e3)::bigint))"
    if median is not None and median < MIN_EPOCH_SECONDS:
        raise InputError(
            f"{label}: time column {column} holds numbers that are too small for epoch times "
            "and are not dates like 20240315. Convert them to dates."
        )
    # The ranges of the units do not overlap between 1973 and 5138, so each value shows its own unit.
    microseconds = f"""case
        when abs({number}) < 1e11 then try_cast({number} * 1e6 as bigint)
        when abs({number}) < 1e14 then try_cast({number} * 1e3 as bigint)
        when abs({number}) < 1e17 then {integer}
        else {integer} // 1000 end"""
    # An epoch time is an instant. Without a zone, it would be read as a local time of the monitor.
    return f"make_timestamptz({microseconds})"
