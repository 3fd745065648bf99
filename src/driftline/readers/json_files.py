"""Parses a JSON Lines file, or a JSON array of objects."""

import json
import re
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.sql import check_unique_names, get_column_types, render_path, write_parquet
from driftline.readers.staging import StagedRows

# The inferred types that are staged as text. A struct's leaf is JSON if its values have several types.
TEXT_TYPE = re.compile(r'^(JSON|DATE|TIME.*|UUID|"NULL")$|(?<= )JSON(?=[,)])')


def stage_json(
    connection: DuckDBPyConnection, path: Path, label: str, temporary_directory: Path
) -> StagedRows:
    """Return one row per object. Strings and keys of mixed types are text, and nested values stay nested."""
    file = f"{render_path(path)}, hive_partitioning = false"
    try:
        keys = connection.execute(f"select distinct unnest(json_keys(json)) from read_json_objects({file})")
        names = sorted(name for (name,) in keys.fetchall())
        if not names:
            raise InputError(f"{label}: the file has no JSON objects. Write one object per line.")
        check_unique_names(label, names)
        inferred_types = get_column_types(
            connection,
            f"read_json({file}, records = true, sample_size = -1, map_inference_threshold = -1,"
            " field_appearance_threshold = 0)",
        )
        # DuckDB guesses the order of day and month, so dates are read as text and typed later.
        columns = ", ".join(
            f"{DUCKDB.quote_literal(name)}: " + DUCKDB.quote_literal(TEXT_TYPE.sub("VARCHAR", type_name))
            for name, type_name in inferred_types.items()
        )
        select = f"from read_json({file}, records = true, columns = {{{columns}}})"
        sql = write_parquet(connection, select, temporary_directory)
    except duckdb.InvalidInputException, duckdb.BinderException:
        raise InputError(
            f"{label}{_find_invalid_line(path)}: expected one JSON object per line, or one array of objects."
        ) from None
    return StagedRows(label, sql, lambda row_index: f"record {row_index + 1}")


def _find_invalid_line(path: Path) -> str:
    """Return `, line N` for the first line that is not an object. DuckDB's message omits blank lines."""
    with path.open("rb") as file:
        for line_number, line in enumerate(file, start=1):
            if line_number == 1 and line.lstrip().startswith(b"["):
                break
            try:
                if not line.strip() or isinstance(json.loads(line), dict):
                    continue
            except ValueError:
                pass
            return f", line {line_number}"
    return ""
