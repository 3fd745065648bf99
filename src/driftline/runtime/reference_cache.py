"""Keeps the results of the reference's scans in the user's engine, so that they need not run again."""

import base64
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import pyarrow as pa

from driftline.config.fingerprints import hash_text
from driftline.engines.base import Engine, Table
from driftline.planning.plan import Monitor
from driftline.runtime.arrow_arrays import to_arrow
from driftline.runtime.workspace import Workspace, name_work_table
from driftline.sql.scans import Scan, ScanTable

CACHE_TABLE = "drift_reference_cache"
# `content` is an Arrow stream in base64, so an engine needs no type but text.
CACHE_COLUMNS = dict.fromkeys(["monitor", "table_name", "scan_key", "content"], "text")
# PostgreSQL refuses a statement of 1 GB.
MAX_UPLOAD_LENGTH = 256_000_000


class CacheEntry(NamedTuple):
    """A scan that the cache holds for `monitor`. Any monitor whose scan has the same key reads it."""

    monitor: str
    table_name: str
    key: str


@dataclass(frozen=True)
class CachedScan:
    """A scan of this run, whether its rows came from the cache or from the reference."""

    entry: CacheEntry
    scan: Scan
    rows: pa.Table


def create_entry(engine_version: str, table: ScanTable[Any], scan: Scan, monitor: Monitor) -> CacheEntry:
    """Return the entry of a monitor's scan."""
    # reference_id stands for the relation, whose SQL changes when a file is converted again.
    select = scan.select.replace(monitor.reference.select, monitor.totals.reference_id)
    key = hash_text(repr([engine_version, table.column_types, select, scan.exposures]), 32)
    return CacheEntry(monitor.name, table.name, key)


def decode_rows(content: str) -> pa.Table:
    """Return the rows in an entry's `content`."""
    return pa.ipc.open_stream(base64.b64decode(content)).read_all()


def _encode_rows(rows: pa.Table) -> str:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(rows)
    return base64.b64encode(sink.getvalue()).decode()


class ReferenceCache:
    """Nothing is written until the privacy rule has judged the rows."""

    def __init__(self, engine: Engine, workspace: Workspace, table: Table, exists: bool) -> None:
        self.engine, self.workspace, self.table, self._exists = engine, workspace, table, exists
        rows = engine.fetch_values(f"select monitor, table_name, scan_key from {table}") if exists else []
        self._entries = {CacheEntry(*row) for row in rows}
        self.used_scans: list[CachedScan] = []

    def fetch_contents(self, keys: Collection[str]) -> dict[str, str]:
        """Return the content of those keys that the cache has."""
        if not (stored := sorted({entry.key for entry in self._entries if entry.key in keys})):
            return {}
        condition = self.engine.dialect.render_is_in("scan_key", stored)
        return dict(self.engine.fetch_values(f"select scan_key, content from {self.table} where {condition}"))

    def retain_monitors(self, is_retained: Callable[[str], bool]) -> None:
        """Delete the entries of the monitors whose names fail `is_retained`."""
        self._delete_entries({entry for entry in self._entries if not is_retained(entry.monitor)})

    def store_scans(
        self, monitor_names: Collection[str], get_rows: Mapping[CacheEntry, Callable[[], pa.Table]]
    ) -> None:
        """Make `get_rows` the entries of these monitors, in each table that this run has scanned for them."""
        scanned = {each.entry[:2] for each in self.used_scans if each.entry.monitor in monitor_names}
        self._delete_entries({each for each in self._entries if each[:2] in scanned and each not in get_rows})
        stored_keys = {entry.key for entry in self._entries}
        new_entries = {entry.key: entry for entry in get_rows if entry.key not in stored_keys}
        contents = {entry: _encode_rows(get_rows[entry]()) for entry in new_entries.values()}
        # What one statement cannot carry is not cached in this run. An entry must also fit one literal.
        rows = [
            (*entry, text) for entry, text in contents.items() if len(text) <= self.engine.max_literal_length
        ]
        lengths = accumulate(len(row[-1]) for row in rows)
        if rows := [row for row, length in zip(rows, lengths, strict=True) if length <= MAX_UPLOAD_LENGTH]:
            self._insert_rows(rows)
        self.used_scans.clear()

    def _insert_rows(self, rows: Sequence[tuple[str, str, str, str]]) -> None:
        if not self._exists:
            self.engine.create_table(self.table, CACHE_COLUMNS)
            self._exists = True
        columns = [to_arrow(list(values), str) for values in zip(*rows, strict=True)]
        self.workspace.store_rows(CACHE_TABLE, pa.Table.from_arrays(columns, list(CACHE_COLUMNS)))
        with self.engine.stage_rows(self.workspace.engine, name_work_table(CACHE_TABLE)) as select:
            self.engine.replace_rows(self.table, list(CACHE_COLUMNS), select, "false")
        self._entries |= {CacheEntry(*row[:3]) for row in rows}

    def _delete_entries(self, entries: set[CacheEntry]) -> None:
        """No key is stored twice."""
        if entries:
            condition = self.engine.dialect.render_is_in("scan_key", sorted(entry.key for entry in entries))
            select = self.engine.dialect.select_empty(CACHE_COLUMNS)
            self.engine.rewrite_rows(self.table, list(CACHE_COLUMNS), select, condition)
            self._entries -= entries
