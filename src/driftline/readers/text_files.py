"""Parses CSV, JSON Lines and Excel files into Parquet files of text cells."""

from collections.abc import Callable
from pathlib import Path

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.csv_files import stage_csv
from driftline.readers.decoding import convert_to_utf8
from driftline.readers.json_files import stage_json
from driftline.readers.paths import ResolvedPath
from driftline.readers.source import FileFormat
from driftline.readers.sql import create_temporary_path
from driftline.readers.staging import StagedInput, Typing
from driftline.readers.totals import remove_totals_row


def parse_files(
    connection: DuckDBPyConnection,
    resolved: ResolvedPath,
    file_format: FileFormat,
    label: str,
    temporary_directory: Path,
    warn: Callable[[str], None],
) -> StagedInput:
    """Return the rows of all files, with their columns matched by name."""
    parts = []
    for file in resolved.files:
        file_label = label if len(resolved.files) == 1 and not resolved.pattern else file
        path = _download_file(connection, file, temporary_directory) if "://" in file else Path(file)
        if file_format == "excel":
            from driftline.readers.excel import stage_sheet

            part = stage_sheet(connection, path, file_label, resolved.table, temporary_directory)
        else:
            stage = stage_json if file_format == "json" else stage_csv
            path = convert_to_utf8(path, file_label, temporary_directory, warn)
            part = stage(connection, path, file_label, temporary_directory)
        for warning in part.warnings:
            warn(warning)
        parts.append(part if file_format == "json" else remove_totals_row(connection, part, warn))
    if not any(connection.execute(f"select 1 from {part.sql} limit 1").fetchall() for part in parts):
        raise InputError(f"{label}: there are no rows below the header.")
    return StagedInput(label, tuple(parts), Typing.NONE)


def _download_file(connection: DuckDBPyConnection, url: str, temporary_directory: Path) -> Path:
    """DuckDB fetches the file, because its connection has the user's file systems and secrets."""
    path = create_temporary_path(temporary_directory, url.rpartition(".")[2])
    [(content,)] = connection.execute(
        f"select content from read_blob({DUCKDB.quote_literal(url)})"
    ).fetchall()
    path.write_bytes(content)
    return path
