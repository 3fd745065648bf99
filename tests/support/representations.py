"""The same values in each supported dtype, frame library and file format."""

import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROW_COUNT = 120


def to_arrow(type_name):
    return lambda values: pa.array(values).cast(type_name)


def to_text(format_value=str):
    return lambda values: pa.array([None if value is None else format_value(value) for value in values])


def to_decimal(arrow_type):
    return lambda values: pa.array([value and Decimal(str(value)) for value in values], arrow_type)


def to_category(convert=pa.array):
    return lambda values: convert(values).dictionary_encode()


# By kind of column, the functions that turn its values into an Arrow array.
DTYPES = {
    "flag": [
        *map(to_arrow, ["bool", "int8", "float64"]),
        *[to_text(), to_text(lambda value: str(int(value))), to_category(to_arrow("int64"))],
    ],
    "count": [*map(to_arrow, ["int16", "uint64", "float32", "float64"]), to_text(), to_category()],
    "amount": [
        *map(to_arrow, ["float32", "float64"]),
        *[to_decimal(pa.decimal128(12, 2)), to_decimal(pa.decimal256(50, 2))],
        *[to_text(), to_text("{:.2f}".format), to_text("${:,.2f}".format)],
    ],
    # As categories in text, 2.5 and 2.50 would be two values.
    "rating": [*map(to_arrow, ["float32", "float64"]), to_decimal(pa.decimal128(3, 1)), to_text()],
    "word": [pa.array, to_arrow("large_string"), to_category()],
    "code": [pa.array, to_category()],
    "day": [pa.array, to_arrow(pa.timestamp("ns")), to_text()],
    "wait": [to_arrow(pa.duration(unit)) for unit in ("ms", "us", "ns")],
}
# These two are scored as categories only if they are declared so.
CATEGORICAL_KINDS = ("rating", "day")


def draw_values(rng, kind):
    choices = {
        "flag": [True, False],
        "count": list(range(11)),
        "amount": [int(cents) / 100 for cents in rng.integers(-9999, 300_000, ROW_COUNT)],
        "rating": [0.1, 1.0, 2.5, 10.0],
        "word": ["red", "None", "dark, blue", "Zürich"],
        "code": ["007", "07", "12"],
        "day": [date(2024, 3, day) for day in (1, 2, 15)],
        "wait": [timedelta(milliseconds=int(count)) for count in rng.integers(-(10**7), 10**9, ROW_COUNT)],
    }[kind]
    null_share = rng.choice([0, 0.1])
    return [
        None if rng.random() < null_share else choices[index]
        for index in rng.integers(len(choices), size=ROW_COUNT)
    ]


def draw_table(rng, columns):
    """Return {(kind, name): values} as a table with a random dtype for each column."""
    return pa.table(
        {
            name: DTYPES[kind][rng.integers(len(DTYPES[kind]))](values)
            for (kind, name), values in columns.items()
        }
    )


def narrow_decimals(table):
    """Polars and DuckDB have no decimal256."""
    fields = [
        field.with_type(pa.decimal128(38, 2)) if pa.types.is_decimal256(field.type) else field
        for field in table.schema
    ]
    return table.cast(pa.schema(fields))


def to_records(table):
    """Return the rows with only the types that JSON and SQLite have."""

    def convert(value):
        if isinstance(value, Decimal):
            return float(value)
        if isinstance(value, timedelta):
            return str(pd.Timedelta(value))
        return str(value) if isinstance(value, date) else value

    # The shortest text of a float32 is what a writer stores, and not its value as a double.
    for index, field in enumerate(table.schema):
        if field.type == pa.float32():
            table = table.set_column(index, field.name, table[index].cast("string").cast("float64"))
    return [{name: convert(value) for name, value in row.items()} for row in table.to_pylist()]


def write_sqlite(table, path):
    with closing(sqlite3.connect(path)) as connection:
        pd.DataFrame(to_records(table)).to_sql("log", connection, index=False)


def write_duckdb(table, path):
    with duckdb.connect(path) as connection:
        connection.from_arrow(narrow_decimals(table)).create("log")


def to_file(extension, write):
    def convert(table, stem):
        write(table, path := stem.with_suffix(extension))
        return path

    return convert


# Each function takes a table and a path without an extension, and returns an argument of `compare`.
CONTAINERS = {
    "pandas": lambda table, _: table.to_pandas(),
    "csv": to_file(".csv", lambda table, path: table.to_pandas().to_csv(path, index=False)),
    "polars": lambda table, _: pl.from_arrow(narrow_decimals(table)),
    "parquet": to_file(".parquet", pq.write_table),
    "json": to_file(".json", lambda table, path: path.write_text(json.dumps(to_records(table)))),
    "arrow": lambda table, _: table,
    "sqlite": to_file(".db", write_sqlite),
    "lazy": lambda table, _: pl.from_arrow(narrow_decimals(table)).lazy(),
    "excel": to_file(
        ".xlsx", lambda table, path: pd.DataFrame(to_records(table)).to_excel(path, index=False)
    ),
    "relation": lambda table, _: duckdb.connect().from_arrow(narrow_decimals(table)),
    "duckdb": to_file(".duckdb", write_duckdb),
    "pandas_arrow": lambda table, _: table.to_pandas(types_mapper=pd.ArrowDtype),
}
