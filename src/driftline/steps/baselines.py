"""Completes the plan of each rolling baseline, once its rows are counted."""

from dataclasses import replace

import numpy as np
from duckdb import DuckDBPyRelation

from driftline.planning.plan import MonitorSources, Side
from driftline.planning.schedule import shift_time
from driftline.planning.volume import list_inherited_buckets
from driftline.planning.windows import make_bucket_range, make_time_range
from driftline.runtime.arrow_arrays import to_numpy
from driftline.runtime.run import Run
from driftline.statistics.arrays import Ints
from driftline.steps.tables import to_matrix
from driftline.steps.volumes import read_volume


def plan_profiled_periods(run: Run, bucket_totals: DuckDBPyRelation) -> None:
    """Restrict each rolling monitor's `reference` to periods that are the same in every run.

    Those are the log's first baseline, and the first baseline of each column that is empty in it.
    """
    plans = {monitor.name: monitor for monitor in run.sources}

    def plan_monitor(monitor: MonitorSources) -> None:
        schedule, buckets = monitor.schedule, read_volume(monitor, bucket_totals).buckets
        if not len(buckets) and monitor.version:
            run.remove_plan(monitor)
        if not schedule.previous or not len(buckets):
            return
        if monitor.version:
            all_buckets = read_volume(plans[monitor.configured_name], bucket_totals).buckets
            monitor = _inherit_rows(monitor, list_inherited_buckets(schedule, buckets, all_buckets))
            buckets = read_volume(monitor, bucket_totals).buckets
        family = [each for each in plans.values() if each.configured_name == monitor.configured_name]
        first_buckets = _read_first_value_buckets(monitor, family, bucket_totals, buckets)
        bounds: list[tuple[int, int]] = []
        for start in map(schedule.get_bucket_start, sorted({int(buckets[0]), *first_buckets.values()})):
            if not bounds or start >= bounds[-1][1]:
                bounds.append((start, shift_time(start, schedule.previous, 1)))
        periods = tuple(make_time_range(*each) for each in bounds)
        reference = replace(monitor.reference, time_ranges=periods)
        run.set_plan(replace(monitor, reference=reference, first_value_buckets=first_buckets))

    for monitor in plans.values():
        if monitor.is_rolling or monitor.version:
            with run.isolate_failure(monitor.name):
                plan_monitor(monitor)


def _inherit_rows(monitor: MonitorSources, buckets: tuple[range, ...]) -> MonitorSources:
    """Return a version's plan with the rows of all versions in `buckets`."""
    if not buckets or not (version := monitor.version):
        return monitor
    ranges = tuple(make_bucket_range(monitor.schedule, each) for each in buckets)

    def widen_side(side: Side) -> Side:
        return replace(
            side, select=version.all_rows_select, version_condition=version.condition, inherited_ranges=ranges
        )

    return replace(
        monitor,
        reference=widen_side(monitor.reference),
        production=widen_side(monitor.production),
        inherited_buckets=buckets,
    )


def _read_first_value_buckets(
    monitor: MonitorSources, family: list[MonitorSources], bucket_totals: DuckDBPyRelation, buckets: Ints
) -> dict[int, int]:
    """Return, by column index, the first of `buckets` in which the monitor's rows have a value."""
    if not (columns := monitor.presence_columns):
        return {}
    ids = ", ".join(str(each.monitor_id) for each in family if not each.is_total)
    inherited = "".join(
        f" or bucket between {each.start} and {each.stop - 1}" for each in monitor.inherited_buckets
    )
    rows = (
        bucket_totals.filter(f"monitor_id in ({ids}) and (monitor_id = {monitor.monitor_id}{inherited})")
        .filter(f"bucket between {buckets[0]} and {buckets[-1]}")
        .order("bucket")
        .select("bucket, has_values")
        .to_arrow_table()
    )
    has_values, row_buckets = to_matrix(rows["has_values"], len(columns)) > 0, to_numpy(rows["bucket"])
    return {
        column.index: int(row_buckets[np.argmax(flags)])
        for column, flags in zip(columns, has_values.T, strict=True)
        if flags.any()
    }
