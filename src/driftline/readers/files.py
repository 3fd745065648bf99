"""Stages a file, glob, directory or database table."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from duckdb import DuckDBPyConnection

from driftline.errors import InputError
from driftline.readers.parquet import scan_parquet
from driftline.readers.paths import ResolvedPath, describe_files, resolve_path
from driftline.readers.source import FORMAT_EXTENSIONS, FileFormat, get_file_format
from driftline.readers.sql import translate_errors
from driftline.readers.staging import StagedInput, Typing


def stage_path(
    connection: DuckDBPyConnection,
    path: str,
    *,
    temporary_directory: Path,
    search_directories: Sequence[Path] = (),
    warn: Callable[[str], None],
) -> StagedInput:
    """Return the rows of a file, glob, directory, `app.db:table` or `book.xlsx:sheet`.

    A relative `path` is looked up in the working directory, then in `search_directories`. The SQL depends
    only on files, some of them in `temporary_directory`, so any connection can run it. Raises InputError
    if the input is missing or invalid.
    """
    # A failed statement on a separate cursor does not abort the caller's transaction.
    with closing(connection.cursor()) as cursor, translate_errors(path):
        resolved = resolve_path(cursor, path, search_directories)
        label = path.removesuffix(f":{resolved.table}")
        if resolved.skipped_files:
            warn(
                f"{label}: skipped {describe_files(resolved.skipped_files)}. "
                "A directory is read in one format, without links to other directories."
            )
        return _stage_files(cursor, resolved, label, temporary_directory, warn)


def _stage_files(
    connection: DuckDBPyConnection,
    resolved: ResolvedPath,
    label: str,
    temporary_directory: Path,
    warn: Callable[[str], None],
) -> StagedInput:
    """The readers are imported on demand, so that a Parquet input does not load their libraries."""
    file, magic = Path(resolved.files[0]), b""
    if len(resolved.files) == 1 and file.is_file():
        with file.open("rb") as stream:
            magic = stream.read(16)
    if magic == b"SQLite format 3\0":
        from driftline.readers.databases import copy_sqlite_table

        sql = copy_sqlite_table(file, label, resolved.table, temporary_directory)
        return StagedInput.from_sql(label, sql, Typing.PER_VALUE)
    if magic[8:12] == b"DUCK" and b"\0" in magic:
        from driftline.readers.databases import copy_duckdb_table

        sql = copy_duckdb_table(file, label, resolved.table, temporary_directory)
        return StagedInput.from_sql(label, sql, Typing.FIXED)
    file_format = "parquet" if magic.startswith(b"PAR1\x15") else _get_common_format(resolved, label)
    if resolved.table and file_format != "excel":
        raise InputError(f"{label} is not a DuckDB or SQLite file, so it has no table {resolved.table}.")
    if file_format == "parquet":
        return StagedInput.from_sql(label, scan_parquet(connection, resolved), Typing.FIXED)
    from driftline.readers.text_files import parse_files

    return parse_files(connection, resolved, file_format, label, temporary_directory, warn)


def _get_common_format(resolved: ResolvedPath, label: str) -> FileFormat:
    formats = {file: get_file_format(file) for file in resolved.files}
    [(file_format, _)] = Counter(formats.values()).most_common(1)
    if other_files := [file for file in formats if formats[file] != file_format]:
        example = next(file for file in formats if formats[file] == file_format)
        raise InputError(
            f"{label} holds files of several formats: {describe_files(other_files)} beside {example}. "
            "Convert them to one format, or use a glob that ends in one extension."
        )
    if file_format is None:
        extensions = ", ".join(f".{extension}" for known in FORMAT_EXTENSIONS.values() for extension in known)
        raise InputError(f"{label}: only DuckDB and SQLite databases and {extensions} files can be read.")
    return file_format
