"""Converts the result of a DB-API cursor to Arrow."""

import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa

# Keyed by a prefix of the name that the dbt adapter gives a column's type. Any other type is text.
ARROW_TYPES = {
    "floatarray|array<double": pa.list_(pa.float64()),
    "longinteger|bigint": pa.int64(),
    "int": pa.int32(),
    "float|double": pa.float64(),
    "boolean": pa.bool_(),
    "datetime|timestamp": pa.timestamp("us"),
}


def read_cursor(cursor: Any, get_type_name: Callable[[Any], str]) -> pa.Table:
    """Fetch all rows. `get_type_name` is the adapter's `data_type_code_to_name`."""
    rows = cursor.fetchall()
    columns = {}
    for index, (name, type_code, *_) in enumerate(cursor.description):
        type_name = get_type_name(type_code).lower()
        arrow_type = next(
            (arrow_type for prefix, arrow_type in ARROW_TYPES.items() if re.match(prefix, type_name)),
            pa.string(),
        )
        columns[name] = pa.array([row[index] for row in rows], arrow_type)
    return pa.table(columns)
