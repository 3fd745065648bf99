"""Stages a data frame, an Arrow table or a DuckDB relation."""

import sys
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from driftline.errors import InputError
from driftline.readers.parquet import restore_durations
from driftline.readers.sql import (
    check_unique_names,
    create_temporary_path,
    render_path,
    render_scan,
    translate_errors,
    write_relation,
)
from driftline.readers.staging import StagedInput, Typing


def stage_frame(
    connection: DuckDBPyConnection, frame: object, *, name: str, temporary_directory: Path
) -> StagedInput:
    """Return the rows of a pandas or Polars frame, an Arrow table or a DuckDB relation.

    Data in memory becomes a view in the database of `connection`. A relation or LazyFrame is evaluated once,
    into `temporary_directory`. `name` identifies the frame in messages. Raises InputError if `frame` is of
    another type or is unreadable.
    """
    polars = sys.modules.get("polars")
    polars_errors = (polars.exceptions.PolarsError,) if polars else ()
    with translate_errors(name, pa.ArrowException, *polars_errors):
        if isinstance(frame, DuckDBPyRelation) or _is_instance(frame, "polars", "LazyFrame"):
            sql, categorical_names = _evaluate_query(connection, frame, name, temporary_directory)
        else:
            sql, categorical_names = _register_table(connection, _convert_to_arrow(frame, name), name)
    return StagedInput.from_sql(name, sql, Typing.FRAME, categorical_names)


def _is_instance(frame: object, module_name: str, class_name: str) -> bool:
    """An object cannot be of a class whose module is not imported, so this imports nothing."""
    module = sys.modules.get(module_name)
    return module is not None and isinstance(frame, getattr(module, class_name))


def _evaluate_query(
    connection: DuckDBPyConnection, query: Any, name: str, temporary_directory: Path
) -> tuple[str, list[str]]:
    """Return a scan of the result, and the names of its categorical columns."""
    if isinstance(query, DuckDBPyRelation):
        names, types = query.columns, query.types
        check_unique_names(name, names)
        sql = write_relation(query, temporary_directory)
    else:
        schema, path = query.collect_schema(), create_temporary_path(temporary_directory, "parquet")
        names, types = schema.names(), schema.dtypes()
        check_unique_names(name, names)
        query.sink_parquet(path)
        sql = restore_durations(connection, render_scan(path), render_path(path))
    return sql, [
        column
        for column, column_type in zip(names, types, strict=True)
        if str(column_type).lower().startswith(("enum", "categorical"))
    ]


def _convert_to_arrow(frame: Any, name: str) -> pa.Table:
    if _is_instance(frame, "pandas", "DataFrame"):
        from driftline.readers.pandas_frames import convert_pandas_frame

        return convert_pandas_frame(frame)
    if _is_instance(frame, "polars", "DataFrame"):
        for column, column_type in frame.schema.items():
            if str(column_type) in ("Object", "Int128", "UInt128"):
                raise InputError(f"{name}: column {column} has the type {column_type}. Cast or drop it.")
        return frame.to_arrow()
    if isinstance(frame, pa.Table):
        return frame
    is_column = isinstance(frame, pa.ChunkedArray) or type(frame).__name__ == "Series"
    if hasattr(frame, "__arrow_c_stream__") and not is_column:
        # A stream can be read only once.
        return pa.RecordBatchReader.from_stream(frame).read_all()
    raise InputError(
        f"{name} must be a pandas or Polars DataFrame, an Arrow table, a DuckDB relation or a path; "
        f"got {type(frame).__name__}."
    )


def _register_table(connection: DuckDBPyConnection, table: pa.Table, name: str) -> tuple[str, list[str]]:
    """Return the name of a view of `table`, and the names of its categorical columns."""
    if not table.num_columns:
        raise InputError(f"{name} has no columns.")
    check_unique_names(name, table.column_names)
    fields = [field.with_type(_get_scan_type(field.type)) for field in table.schema]
    view_name = f"driftline_frame_{uuid4().hex}"
    for index, field in enumerate(fields):
        if field.type != table.field(index).type:
            column = table.column(index)
            # Arrow rounds a decimal to the nearest double only by way of its text.
            column = column.cast(pa.string()) if pa.types.is_decimal(column.type) else column
            table = table.set_column(index, field, column.cast(field.type))
    try:
        connection.from_arrow(table).create_view(view_name)
    except duckdb.Error:
        for field in fields:
            _check_scan_type(connection, field, name)
        raise
    return view_name, [field.name for field in fields if pa.types.is_dictionary(field.type)]


def _check_scan_type(connection: DuckDBPyConnection, field: pa.Field, name: str) -> None:
    try:
        connection.from_arrow(pa.schema([field]).empty_table())
    except duckdb.Error:
        raise InputError(f"{name}: column {field.name} has the type {field.type}. Cast or drop it.") from None


def _get_scan_type(arrow_type: pa.DataType) -> pa.DataType:
    """DuckDB lacks float16 and decimal256, and integer categories must be text to be scored as categories."""
    if pa.types.is_decimal256(arrow_type):
        return pa.float64()
    if pa.types.is_dictionary(arrow_type) and pa.types.is_integer(arrow_type.value_type):
        return pa.dictionary(arrow_type.index_type, pa.string())
    # DuckDB would overflow as it scales the integer that pandas stores for NaT.
    if pa.types.is_duration(arrow_type) and arrow_type.unit in ("s", "ms"):
        return pa.duration("us")
    is_list = (
        pa.types.is_list(arrow_type)
        or pa.types.is_large_list(arrow_type)
        or pa.types.is_fixed_size_list(arrow_type)
    )
    if is_list and pa.types.is_float16(arrow_type.value_type):
        return pa.large_list(pa.float32())
    return pa.float32() if pa.types.is_float16(arrow_type) else arrow_type
