"""Evaluates on a sample the SQL that the engine evaluates on every row, so that each has one definition."""

from collections.abc import Mapping
from functools import cache

import duckdb
import numpy as np

from driftline.statistics.arrays import Floats


def evaluate_sql(expressions: Mapping[str, str], columns: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the values of named SQL expressions over equally long arrays. NaN stands for NULL."""
    selected = ", ".join(f"cast({sql} as double) as {name}" for name, sql in expressions.items())
    with _open_database().cursor() as connection:
        connection.register("arrays", {name: np.ascontiguousarray(array) for name, array in columns.items()})
        values = connection.sql(f"select {selected} from arrays").fetchnumpy()
    return {name: np.ma.filled(array, np.nan) for name, array in values.items()}


@cache
def _open_database() -> duckdb.DuckDBPyConnection:
    """Return an empty database. Opening one takes longer than evaluating a sample."""
    return duckdb.connect(config={"threads": 1})
