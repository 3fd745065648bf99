"""Reads a monitor's rows of BUCKET_TOTALS."""

import numpy as np
from duckdb import DuckDBPyRelation

from driftline.planning.plan import MonitorSources
from driftline.planning.volume import BucketTotals, ProductionVolume
from driftline.runtime.arrow_arrays import to_numpy
from driftline.steps.tables import filter_monitor, to_matrix

COLUMNS = """cast(bucket as double), row_count, labelled_count, hash_sum, label_hash_sum, first_second,
    missing_hash_sum, distinct_hash_sum, copies_per_row"""


def read_volume(monitor: MonitorSources, bucket_totals: DuckDBPyRelation) -> ProductionVolume:
    """Return a monitor's row counts, with those that it inherits from the other versions."""
    totals, inherited = _read_totals(monitor.monitor_id, bucket_totals), monitor.inherited_buckets
    if inherited:
        totals = totals.add_inherited(_read_totals(monitor.total_id, bucket_totals), inherited)
    comparable = [
        window
        for window in monitor.history.windows.values()
        if window.production_id == monitor.production_id and not monitor.is_rebuild
    ]
    return ProductionVolume(
        monitor.schedule, totals, monitor.history, monitor.lookback_start, comparable, inherited
    )


def _read_totals(monitor_id: int, bucket_totals: DuckDBPyRelation) -> BucketTotals:
    rows = bucket_totals.filter(f"monitor_id = {monitor_id}").order("bucket nulls last").select(COLUMNS)
    return BucketTotals(*(to_numpy(column) for column in rows.to_arrow_table()))


def read_minimums(monitor: MonitorSources, bucket_totals: DuckDBPyRelation) -> dict[int, float]:
    """Return production's lowest value of each possible counter, by the column's index."""
    if not (columns := monitor.possible_counters):
        return {}
    rows = filter_monitor(bucket_totals, monitor).select("minimums").to_arrow_table()
    minimums = np.fmin.reduce(to_matrix(rows["minimums"], len(columns)), initial=np.nan)
    return {column.index: minimum for column, minimum in zip(columns, minimums, strict=True)}
