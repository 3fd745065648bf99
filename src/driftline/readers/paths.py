"""Resolves a path, glob, directory or `file:table` to files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.source import get_file_format
from driftline.readers.sql import escape_glob

MAX_LISTED_FILES = 5
# Beside Parquet files, these extensions usually mark notes and metadata.
METADATA_SUFFIXES = (".txt", ".json")


@dataclass(frozen=True)
class ResolvedPath:
    """The files that a path names."""

    files: list[str]
    """Absolute paths or URLs, sorted."""

    pattern: str | None = None
    """An absolute glob or URL that matches exactly `files`, if the user gave one."""

    table: str = ""
    """The table or sheet after the colon."""

    skipped_files: list[str] = field(default_factory=list)
    """The entries of a directory that are neither hidden nor in `files`."""


def resolve_path(
    connection: DuckDBPyConnection, path: str, search_directories: Sequence[Path]
) -> ResolvedPath:
    """Return the first match of `path` in the working directory or in `search_directories`."""
    if "://" in path:
        if files := _expand_glob(connection, path):
            return ResolvedPath(files, path)
        raise InputError(f"There is no file {path}.")
    expanded = os.path.expanduser(path)
    file, _, table = expanded.rpartition(":")
    for directory in (Path.cwd(), *map(Path.absolute, search_directories)) if path else ():
        if (directory / expanded).is_file():
            return ResolvedPath([str(directory / expanded)])
        if (directory / expanded).is_dir():
            return _resolve_directory(directory / expanded, path)
        if (directory / file).is_file():
            return ResolvedPath([str(directory / file)], table=table)
        pattern = os.path.join(escape_glob(directory), expanded)
        if files := _expand_glob(connection, pattern):
            if get_file_format(pattern):
                return ResolvedPath(files, pattern)
            return ResolvedPath([name for name in files if not _is_hidden(Path(name).name)] or files)
    raise InputError(f"There is no file {path}.")


def choose_table(label: str, table: str, tables: Sequence[str], noun: str = "table") -> str:
    """Return the item of `tables` that `table` names ignoring case, or the only item if `table` is empty."""
    matches = [name for name in tables if not table or name.lower() == table.lower().removeprefix("main.")]
    if len(matches) == 1:
        return matches[0]
    if not tables:
        raise InputError(f"{label} has no {noun}s.")
    problem = f"{label} has no {noun} {table}" if table else f"Name a {noun}, as in {label}:{tables[0]}"
    raise InputError(f"{problem}. It has: {', '.join(tables)}.")


def describe_files(files: Sequence[str]) -> str:
    """Return the first paths of `files`, and a count of the rest."""
    rest_count = len(files) - MAX_LISTED_FILES
    return ", ".join(files[:MAX_LISTED_FILES]) + (f" and {rest_count} more" if rest_count > 0 else "")


def _expand_glob(connection: DuckDBPyConnection, pattern: str) -> list[str]:
    rows = connection.execute(f"select file from glob({DUCKDB.quote_literal(pattern)}) order by file")
    return [file for (file,) in rows.fetchall()]


def _is_hidden(name: str) -> bool:
    """Match the metadata and unfinished output of Spark and Hive, and the lock files of Excel."""
    return name.startswith((".", "_", "~$")) and "=" not in name


def _resolve_directory(directory: Path, label: str) -> ResolvedPath:
    if (directory / "_delta_log").is_dir() or any(directory.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{label} is a Delta or Iceberg table, whose files include deleted rows. "
            "Read it with its own library or DuckDB extension."
        )
    entries = sorted(_list_visible_entries(directory))
    files = [entry for entry in entries if get_file_format(entry) and not os.path.isdir(entry)]
    if any(get_file_format(file) == "parquet" for file in files):
        files = [file for file in files if not file.lower().endswith(METADATA_SUFFIXES)]
    if not files:
        raise InputError(f"{label} is a directory with no Parquet, CSV, JSON Lines or Excel files.")
    return ResolvedPath(files, skipped_files=sorted(set(entries) - set(files)))


def _list_visible_entries(directory: Path) -> Iterator[str]:
    """Yield files and symbolic links. A link to a directory could repeat rows, so it is not followed."""
    for parent, directory_names, file_names in directory.walk(on_error=_raise_error):
        directory_names[:] = [name for name in directory_names if not _is_hidden(name)]
        yield from (str(parent / name) for name in file_names if not _is_hidden(name))


def _raise_error(error: OSError) -> NoReturn:
    raise error
