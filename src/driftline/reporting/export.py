"""Copies the report tables to files, so that no BI tool holds the lock on dbt's database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from driftline.engines.dialects import DUCKDB
from driftline.errors import EngineError, SettingsError
from driftline.reporting.database_file import DatabaseFile
from driftline.reporting.tables import ReportLocation, list_report_tables

# Text that a spreadsheet would evaluate, and the signed numbers among it, which are harmless.
FORMULA_PATTERN = r"\s*[=+\-@].*|[\t\r].*"
SIGNED_NUMBER_PATTERN = r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def export_reports(location: ReportLocation, output: Path, file_format: str) -> list[str]:
    """Write one DuckDB file, or a directory of Parquet or CSV files. Return the names of the tables."""
    _validate_output(location, output, file_format)
    try:
        with location.connect() as connection:
            tables = list_report_tables(connection)
            if file_format == "duckdb":
                _write_database(connection, tables, output)
            else:
                _write_files(connection, tables, output, file_format)
    except duckdb.Error as error:
        raise EngineError(f"Cannot export to {output}: {error}") from error
    return tables


def _validate_output(location: ReportLocation, output: Path, file_format: str) -> None:
    if file_format != "duckdb":
        if output.is_file() or output.suffix in (".parquet", ".csv", ".duckdb"):
            raise SettingsError(
                f"A {file_format} export is many files, so --output must be a directory; got {output}."
            )
    elif output.is_dir():
        raise SettingsError(f"{output} is a directory, and a DuckDB export is one file. Name the file.")
    elif (
        isinstance(location, DatabaseFile)
        and output.exists()
        and location.path.exists()
        and output.samefile(location.path)
    ):
        raise SettingsError(f"{output} is the database being exported. Choose another --output.")


def _write_database(connection: duckdb.DuckDBPyConnection, tables: list[str], path: Path) -> None:
    with _stage_files(path.parent) as staging_directory:
        # The drivers in BI tools lag behind DuckDB, and every 1.x release reads this storage version.
        staged_path = DUCKDB.quote_literal(staging_directory / path.name)
        connection.execute(f"attach {staged_path} as export (storage_version 'v1.0.0')")
        for table in tables:
            connection.execute(f"create table export.main.{table} as from {table}")
        connection.execute("detach export")


def _write_files(
    connection: duckdb.DuckDBPyConnection, tables: list[str], directory: Path, file_format: str
) -> None:
    with _stage_files(directory) as staging_directory:
        for table in tables:
            query = _select_escaped_formulas(connection, table) if file_format == "csv" else f"from {table}"
            staged_path = DUCKDB.quote_literal(staging_directory / f"{table}.{file_format}")
            connection.execute(f"copy ({query}) to {staged_path} (format {file_format})")


@contextmanager
def _stage_files(directory: Path) -> Iterator[Path]:
    """Yield a temporary directory whose files replace those in `directory` on success.

    It is inside `directory` because a rename is atomic only within one file system.
    """
    directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".driftline-", dir=directory) as staging_directory:
        yield Path(staging_directory)
        for path in list(Path(staging_directory).iterdir()):
            path.replace(directory / path.name)


def _select_escaped_formulas(connection: duckdb.DuckDBPyConnection, table: str) -> str:
    """Return a select of `table` in which text that matches FORMULA_PATTERN starts with an apostrophe."""
    columns = connection.execute(f"describe {table}").fetchall()
    text_columns = [
        DUCKDB.quote_identifier(name) for name, type_name, *_ in columns if type_name == "VARCHAR"
    ]
    replacements = ", ".join(
        f"""if(regexp_full_match({column}, '{FORMULA_PATTERN}', 's')
               and not regexp_full_match({column}, '{SIGNED_NUMBER_PATTERN}'),
               '''' || {column}, {column}) as {column}"""
        for column in text_columns
    )
    return f"select * replace ({replacements}) from {table}"
