"""Resolves a path, glob, directory or `file:table` to files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.source import get_file_format
from driftline.readers.sql import escape_glob


@dataclass(frozen=True)
class ResolvedPath:
    """The files that a path names."""

    files: list[str]
    """Absolute paths or URLs, sorted."""

    pattern: str | None = None
    """An absolute glob or URL that matches exactly `files`, if the user gave one."""

    table: str = ""
    """The table or sheet after the colon."""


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
            return ResolvedPath(_list_directory(directory / expanded, path))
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


def _expand_glob(connection: DuckDBPyConnection, pattern: str) -> list[str]:
    rows = connection.execute(f"select file from glob({DUCKDB.quote_literal(pattern)}) order by file")
    return [file for (file,) in rows.fetchall()]


def _is_hidden(name: str) -> bool:
    """Match the metadata and unfinished output of Spark and Hive, and the lock files of Excel."""
    return name.startswith((".", "_", "~$")) and "=" not in name


def _list_directory(directory: Path, label: str) -> list[str]:
    if (directory / "_delta_log").is_dir() or any(directory.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{label} is a Delta or Iceberg table, whose files include deleted rows. "
            "Read it with its own library or DuckDB extension."
        )
    files = sorted(
        str(file)
        for file in directory.rglob("*")
        if get_file_format(file.name)
        and file.is_file()
        and not any(map(_is_hidden, file.relative_to(directory).parts))
    )
    if not files:
        raise InputError(f"{label} is a directory with no Parquet, CSV, JSON Lines or Excel files.")
    return [file for file in files if get_file_format(file) == "parquet"] or files
