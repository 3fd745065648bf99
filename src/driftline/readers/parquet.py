"""Scans Parquet files in place."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.readers.paths import ResolvedPath
from driftline.readers.sql import check_unique_names, render_path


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
    return f"read_parquet({files}, union_by_name = true)"


def _get_top_level_names(nodes: list[tuple[str, int]]) -> Iterator[str]:
    """`nodes` holds the name and child count of each schema node, depth first, starting at the root."""
    pending_count = 0
    for name, child_count in nodes[1:]:
        if pending_count:
            pending_count -= 1
        else:
            yield name
        pending_count += child_count
