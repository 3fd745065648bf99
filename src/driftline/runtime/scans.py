"""Runs scans on the user's engine, and loads their rows into the workspace."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.config.fingerprints import FEATURE_IDS_PER_MONITOR
from driftline.planning.plan import Monitor, MonitorSources
from driftline.runtime.reference_cache import CachedScan, create_entry, decode_rows
from driftline.runtime.run import Run
from driftline.runtime.workspace import name_work_table
from driftline.sql.scans import Scan, ScanTable


def run_scans[M: MonitorSources](run: Run, table: ScanTable[M], monitors: Collection[M]) -> DuckDBPyRelation:
    """Fill a work table, and return it. A scan that fails stops its monitors and no other.

    Each scan is a statement of its own, so memory does not grow with the number of monitors and features.
    """
    users: defaultdict[Scan, list[M]] = defaultdict(list)
    for monitor in monitors:
        with run.isolate_failure(monitor.name):
            for scan in list(table.list_scans(run.engine, monitor)):
                users[scan].append(monitor)
    run.workspace.create_table(table.name, table.stored_types)
    is_cached = table.is_cached and not run.project.is_comparison
    entries = {
        scan: [
            create_entry(run.engine_version, table, scan, each)
            for each in members
            if isinstance(each, Monitor)
        ]
        for scan, members in (users.items() if is_cached else ())
    }
    keys = {entry.key for listed in entries.values() for entry in listed}
    cached = run.cache.fetch_contents(keys) if keys else {}

    def load_scan(number: int, scan: Scan) -> None:
        run.progress.log_position(number, len(users), f"{table.name}: scan")
        if not (active := [each for each in users[scan] if each.name not in run.errors]):
            return
        with run.isolate_failure(*(each.name for each in active)):
            run.engine.prepare_scan()
            rows: str | pa.Table = table.select_typed(run.engine.dialect, scan)
            if hits := [cached[entry.key] for entry in entries.get(scan, ()) if entry.key in cached]:
                rows = decode_rows(hits[0])
            elif is_cached or run.engine is not run.workspace.engine:
                rows = run.engine.fetch(rows)
            _insert_rows(run, table, rows, active)
            for entry in entries.get(scan, ()):
                run.cache.used_scans.append(CachedScan(entry, scan, rows))

    run.engine.run_tasks([partial(load_scan, *each) for each in enumerate(users, 1)])
    return run.workspace.read_table(table.name)


def _insert_rows[M: MonitorSources](
    run: Run, table: ScanTable[M], rows: str | pa.Table, monitors: Sequence[M]
) -> None:
    """Insert a scan's rows once for each monitor, with its ids."""
    ids = [f"cast({each.monitor_id} as bigint)" for each in monitors]
    owner_id, join = ids[0], ""
    if len(ids) > 1:
        owner_id, join = "owner_id", f" cross join unnest([{', '.join(ids)}]) as owners (owner_id)"
    columns = f"{owner_id}, scanned.*"
    if "feature_id" in table.stored_types:
        columns = f"{owner_id} * {FEATURE_IDS_PER_MONITOR} + column_index, scanned.* exclude (column_index)"
    with run.workspace.open_rows(rows) as select:
        run.workspace.engine.execute(
            f"insert into {name_work_table(table.name)} select {columns} from ({select}) as scanned{join}"
        )
