"""Opens a data frame, Arrow table or DuckDB relation as a DuckDB source."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from driftline.errors import InputError
from driftline.readers.column_types import ColumnTyper
from driftline.readers.epochs import convert_epoch_columns
from driftline.readers.source import Source
from driftline.readers.sql import check_unique_names, create_temporary_path, describe_error, render_scan
from driftline.readers.staging import StagedRows


def open_frame(
    connection: DuckDBPyConnection,
    frame: object,
    *,
    name: str,
    temporary_directory: Path,
    time_columns: Sequence[str] = (),
    warn: Callable[[str], None],
) -> Source:
    """Return the rows of a pandas or Polars frame, an Arrow table or a DuckDB relation.

    Data in memory becomes a view in the database of `connection`. A relation or
    LazyFrame is evaluated once, into `temporary_directory`. `name` identifies the frame in messages. Numbers
    in `time_columns` become timestamps. Raises InputError if `frame` is of another type or is unreadable.
    """
    polars = sys.modules.get("polars")
    polars_errors = (polars.exceptions.PolarsError,) if polars else ()
    try:
        if isinstance(frame, DuckDBPyRelation) or _is_instance(frame, "polars", "LazyFrame"):
            sql, categorical_names = _evaluate_query(frame, name, temporary_directory)
        else:
            sql, categorical_names = _register_table(connection, _convert_to_arrow(frame, name), name)
        source = ColumnTyper(connection, [StagedRows(name, sql)], warn).convert_typed_columns(
            categorical_names
        )
        return convert_epoch_columns(connection, source, name, time_columns)
    except duckdb.InterruptException:
        raise
    except (duckdb.Error, pa.ArrowException, *polars_errors) as error:
        raise InputError(f"Cannot read {name}: {describe_error(error)}") from None


def _is_instance(frame: object, module_name: str, class_name: str) -> bool:
    """An object cannot be of a class whose module is not imported, so this imports nothing."""
    module = sys.modules.get(module_name)
    return module is not None and isinstance(frame, getattr(module, class_name))


def _evaluate_query(query: Any, name: str, temporary_directory: Path) -> tuple[str, list[str]]:
    """Return a scan of the result, and the names of its categorical columns."""
    path = create_temporary_path(temporary_directory, "parquet")
    if isinstance(query, DuckDBPyRelation):
        names, types, write = query.columns, query.types, query.write_parquet
    else:
        schema = query.collect_schema()
        names, types, write = schema.names(), schema.dtypes(), query.sink_parquet
    check_unique_names(name, names)
    write(str(path))
    return render_scan(path), [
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
            table = table.set_column(index, field, table.column(index).cast(field.type))
    connection.from_arrow(table).create_view(view_name)
    return view_name, [field.name for field in fields if pa.types.is_dictionary(field.type)]


def _get_scan_type(arrow_type: pa.DataType) -> pa.DataType:
    """DuckDB has no half-precision type, and integer categories must be text to be scored as categories."""
    if pa.types.is_dictionary(arrow_type) and pa.types.is_integer(arrow_type.value_type):
        return pa.dictionary(arrow_type.index_type, pa.string())
    is_list = (
        pa.types.is_list(arrow_type)
        or pa.types.is_large_list(arrow_type)
        or pa.types.is_fixed_size_list(arrow_type)
    )
    if is_list and pa.types.is_float16(arrow_type.value_type):
        return pa.large_list(pa.float32())
    return pa.float32() if pa.types.is_float16(arrow_type) else arrow_type
