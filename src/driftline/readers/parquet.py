"""Scans Parquet files in place."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError
from driftline.readers.paths import ResolvedPath
from driftline.readers.sql import check_unique_names, render_path, replace_columns

DURATION_EXPRESSIONS = {
    "s": "to_seconds({})",
    "ms": "to_milliseconds({})",
    "us": "to_microseconds({})",
    "ns": "to_microseconds({} // 1000)",
}


def scan_parquet(connection: DuckDBPyConnection, resolved: ResolvedPath) -> str:
    """Return a scan of the files that matches their columns by name."""
    if resolved.pattern:
        files = DUCKDB.quote_literal(resolved.pattern)
    else:
        files = f"[{', '.join(render_path(Path(file)) for file in resolved.files)}]"
    schemas: dict[str, list[tuple[str, int]]] = defaultdict(list)
    rows = connection.execute(f"select file_name, name, num_children from parquet_schema({files})")
    for file, name, child_count in rows.fetchall():
        schemas[file].append((name, child_count or 0))
    for file, nodes in schemas.items():
        check_unique_names(file, _get_top_level_names(nodes))
    return restore_durations(connection, f"read_parquet({files}, union_by_name = true)", files)


def restore_durations(connection: DuckDBPyConnection, scan: str, files: str) -> str:
    """Return `scan` with its durations as intervals. `files` is the argument of its `read_parquet`.

    Parquet stores a duration as an integer, and only the Arrow schema in the file's metadata has its unit.
    """
    rows = connection.execute(
        f"select min(file_name), from_base64(decode(value)) from parquet_kv_metadata({files})"
        " where key = 'ARROW:schema' group by value order by 1"
    )
    units: dict[str, tuple[str, str]] = {}
    for file, schema in rows.fetchall():
        for field in pa.ipc.read_schema(pa.py_buffer(schema)):
            if pa.types.is_duration(field.type):
                first_file, unit = units.setdefault(field.name, (file, field.type.unit))
                if unit != field.type.unit:
                    raise InputError(
                        f"{file}: column {field.name} holds durations in {field.type.unit}, but {first_file} "
                        f"holds them in {unit}. Save the files with one unit."
                    )
    expressions = {
        name: DURATION_EXPRESSIONS[unit].format(DUCKDB.quote_identifier(name))
        for name, (_, unit) in units.items()
    }
    return replace_columns(scan, expressions)


def _get_top_level_names(nodes: list[tuple[str, int]]) -> Iterator[str]:
    """`nodes` holds the name and child count of each schema node, depth first, starting at the root."""
    pending_count = 0
    for name, child_count in nodes[1:]:
        if pending_count:
            pending_count -= 1
        else:
            yield name
        pending_count += child_count
