"""Decides what the reference cache may keep: nothing of a personal column, and no masked category's text."""

from collections.abc import Collection, Mapping
from functools import partial

import pyarrow as pa

from driftline.config.columns import Role
from driftline.planning.plan import Monitor
from driftline.runtime.reference_cache import CachedScan
from driftline.runtime.run import Run
from driftline.sql.samples import REFERENCE_SAMPLE


def store_reference_scans(run: Run, shown_cells: Mapping[int, Collection[int]]) -> None:
    """Update the cache. `shown_cells` has, by feature id, the cells whose text it may keep."""
    monitors = {monitor.name: monitor for monitor in run.monitors}
    kept = {
        each.entry: partial(_mask_categories, run, monitor, each, shown_cells)
        for each in run.cache.used_scans
        if (monitor := monitors.get(each.entry.monitor)) and _may_keep(monitor, each)
    }
    run.cache.store_scans(monitors, kept)


def _may_keep(monitor: Monitor, cached: CachedScan) -> bool:
    if cached.entry.table_name == REFERENCE_SAMPLE.name:
        return not monitor.personal_indexes
    # Every feature's cells have the hashes of the segments.
    has_personal_segment = any(column.role == Role.SEGMENT for column in monitor.personal_columns)
    return not has_personal_segment and monitor.personal_indexes.isdisjoint(dict(cached.scan.exposures))


def _mask_categories(
    run: Run, monitor: Monitor, cached: CachedScan, shown_cells: Mapping[int, Collection[int]]
) -> pa.Table:
    kept_cells = {
        each.column.index: list(shown_cells.get(each.feature_id, ()))
        for each in monitor.features
        if each.has_masked_reference_text and each.column.index in dict(cached.scan.exposures)
    }
    if not kept_cells:
        return cached.rows
    is_masked = " or ".join(
        f"(column_index = {index} and cell not in {cells})" for index, cells in kept_cells.items()
    )
    with run.workspace.open_rows(cached.rows) as select:
        return run.workspace.engine.fetch(
            f"select * replace (if({is_masked}, null, category) as category) from ({select})"
        )
