"""Notices a table that loses rows between two scans of a run, as while a job deletes and reloads it."""

import numpy as np
from duckdb import DuckDBPyRelation

from driftline.config.fingerprints import FEATURE_IDS_PER_MONITOR
from driftline.errors import MonitorDataError
from driftline.planning.plan import WHOLE_TABLE, Monitor, Side
from driftline.runtime.run import Run

# A live log may lose a few rows at any time. The next run then sees another fingerprint.
MAX_LOST_SHARE = 0.01


def verify_row_counts(
    run: Run, reference_cells: DuckDBPyRelation, production_cells: DuckDBPyRelation
) -> None:
    """Fail each monitor whose cells lack rows that its fingerprints cover.

    A reference whose cells have any other number of rows than its fingerprint is not cached.
    """
    for monitor in run.due_monitors:
        with run.isolate_failure(monitor.name):
            counts, feature_count = _count_rows(monitor, monitor.reference, reference_cells)
            expected = monitor.totals.row_count * feature_count
            if (actual := sum(counts.values())) != expected:
                run.cache.used_scans = [
                    each for each in run.cache.used_scans if each.entry.monitor != monitor.name
                ]
            _check_loss(monitor.reference, actual, expected)
            counts, feature_count = _count_rows(monitor, monitor.production, production_cells)
            buckets = monitor.volume.buckets
            actual_before = np.cumsum([0, *(counts.get(bucket, 0) for bucket in buckets.tolist())])
            expected_before = np.append(0, monitor.volume.count_rows(buckets).cumsum()) * feature_count
            for window in monitor.windows:
                ends = buckets.searchsorted([window.first_bucket, window.window_id + 1])
                _check_loss(monitor.production, np.ptp(actual_before[ends]), np.ptp(expected_before[ends]))


def _count_rows(monitor: Monitor, side: Side, cells: DuckDBPyRelation) -> tuple[dict[int, int], int]:
    """Return each bucket's rows, summed over the features that a side has, and the number of those."""
    first_id = monitor.monitor_id * FEATURE_IDS_PER_MONITOR
    own = cells.filter(f"feature_id between {first_id} and {first_id + FEATURE_IDS_PER_MONITOR - 1}")
    counts = own.filter(f"segment_id = {WHOLE_TABLE}").aggregate("bucket, sum(row_count)").fetchall()
    return dict(counts), sum(side.get_source(feature.column) is not None for feature in monitor.features)


def _check_loss(side: Side, actual: int, expected: int) -> None:
    if actual < expected * (1 - MAX_LOST_SHARE):
        raise MonitorDataError(
            f"{side.name} lost {1 - actual / expected:.0%} of its rows during this run. Run again once it is "
            "loaded. If it is a view that selects rows at random, build it as a table."
        )
