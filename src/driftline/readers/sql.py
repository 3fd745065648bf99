"""SQL that the readers share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError


def create_temporary_path(directory: Path, extension: str) -> Path:
    """Return a unique absolute path in `directory`, which is created if it is missing."""
    directory.mkdir(parents=True, exist_ok=True)
    return directory.absolute() / f"{uuid4().hex}.{extension}"


def render_path(path: Path) -> str:
    """Return a string literal that DuckDB's readers do not expand as a glob."""
    return DUCKDB.quote_literal(escape_glob(path))


def escape_glob(path: Path) -> str:
    """Return a DuckDB glob that matches only `path`."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))


def render_scan(path: Path) -> str:
    """Return a scan of a temporary Parquet file."""
    return f"read_parquet({render_path(path)}, hive_partitioning = false)"


def write_parquet(connection: DuckDBPyConnection, select: str, directory: Path) -> str:
    """Write the result of `select` to a new file in `directory`, and return a scan of that file."""
    return write_relation(connection.sql(select), directory)


def write_relation(relation: DuckDBPyRelation, directory: Path) -> str:
    """Write `relation` to a new Parquet file in `directory`, and return a scan of that file."""
    path = create_temporary_path(directory, "parquet")
    # Parquet's interval has no sign and no microseconds.
    intervals = {
        name: DUCKDB.quote_identifier(name)
        for name, column_type in zip(relation.columns, relation.types, strict=True)
        if str(column_type) == "INTERVAL"
    }
    if intervals:
        items = ", ".join(f"(epoch({column}) * 1e6)::bigint as {column}" for column in intervals.values())
        relation = relation.project(f"* replace ({items})")
    # A default row group of embeddings takes a gigabyte, and only one thread can write or read it.
    has_arrays = any(str(column_type).endswith("]") for column_type in relation.types)
    relation.write_parquet(str(path), row_group_size=10_000 if has_arrays else None)
    return replace_columns(
        render_scan(path), {name: f"to_microseconds({column})" for name, column in intervals.items()}
    )


def get_column_types(connection: DuckDBPyConnection, sql: str) -> dict[str, str]:
    """Return the DuckDB type name of each column of the FROM expression `sql`."""
    return {row[0]: row[1] for row in connection.execute(f"describe from {sql}").fetchall()}


def replace_columns(sql: str, expressions: Mapping[str, str]) -> str:
    """Return the FROM expression `sql` with the named columns replaced by `expressions`."""
    items = [f"{expression} as {DUCKDB.quote_identifier(name)}" for name, expression in expressions.items()]
    return f"(select * replace ({', '.join(items)}) from {sql})" if items else sql


def check_unique_names(label: str, names: Iterable[str]) -> None:
    """Raise InputError if two column names are equal ignoring case, because DuckDB would rename one."""
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.get(name.lower())) is not None:
            both = name if first == name else f"{first} and {name}, which differ only in case"
            raise InputError(f"{label}: two columns are called {both}. Rename one.")
        seen[name.lower()] = name


@contextmanager
def translate_errors(label: str, *error_types: type[Exception]) -> Iterator[None]:
    """Raise an InputError that names `label` for an error of DuckDB, of the system or of `error_types`."""
    translated_types: tuple[type[Exception], ...] = (duckdb.Error, OSError, *error_types)
    try:
        yield
    except duckdb.InterruptException:
        raise
    except translated_types as error:
        raise InputError(f"Cannot read {label}: {describe_error(error)}") from None


def describe_error(error: Exception) -> str:
    """Return the first line of the message of `error`, or only its type if it may quote a cell."""
    is_safe = isinstance(
        error,
        OSError
        | duckdb.IOException
        | duckdb.BinderException
        | duckdb.CatalogException
        | duckdb.ConnectionException
        | duckdb.OutOfMemoryException
        | duckdb.PermissionException,
    )
    return str(error).partition("\n")[0] if is_safe else f"its content is invalid ({type(error).__name__})."
