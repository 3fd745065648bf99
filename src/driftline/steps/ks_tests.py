"""int_drift__ks_tests: the exact Kolmogorov-Smirnov test, from the cells and one more scan."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.descriptions import are_numbers_masked
from driftline.planning.plan import Feature, Monitor, Window
from driftline.runtime.run import Run
from driftline.runtime.scans import run_scans
from driftline.sql.gaps import OpenCell, define_inner_gaps
from driftline.statistics.cells import AlignedCells
from driftline.statistics.ecdf import MAX_EXACT_INTEGER, EcdfComparison, GapBound
from driftline.statistics.p_values import compute_ks_p_value
from driftline.steps.cell_tables import CellReader
from driftline.steps.tables import to_table


@dataclass(frozen=True)
class KsTestRow:
    """The result of one test."""

    feature_id: int
    segment_id: int
    window_id: int
    statistic: float
    p_value: float
    wasserstein_distance: float | None


# The ids of a feature, a segment and a window.
type TestKey = tuple[int, int, int]


def run_ks_tests(run: Run, reference_cells: DuckDBPyRelation, production_cells: DuckDBPyRelation) -> pa.Table:
    """Bound each numeric feature's D from its cells, and let the engine search those that could hide more."""
    reader = CellReader(reference_cells, production_cells)
    open_cells: defaultdict[int, list[OpenCell]] = defaultdict(list)

    def bound_monitor(monitor: Monitor) -> Iterator[tuple[TestKey, GapBound]]:
        features = [each for each in monitor.features if each.type.is_ordered and not each.type.content]
        for feature in run.progress.track_items(features, f"{monitor.name}: bounding D of feature"):
            for segment_id, cells in reader.read_cells(monitor, feature).items():
                for window, bound in _bound_windows(monitor, feature, cells):
                    open_cells[feature.feature_id] += _list_open_cells(
                        feature, segment_id, window, cells, bound
                    )
                    yield (feature.feature_id, segment_id, window.window_id), bound

    bounds = run.collect_rows(run.due_monitors, bound_monitor)
    inner_gaps = {
        row[:3]: row[3] for row in run_scans(run, define_inner_gaps(open_cells), run.due_monitors).fetchall()
    }
    tracked = run.progress.track_items(bounds, "p-value")
    return to_table(KsTestRow, (_create_row(key, bound, inner_gaps.get(key, 0)) for key, bound in tracked))


def _bound_windows(
    monitor: Monitor, feature: Feature, cells: AlignedCells
) -> Iterator[tuple[Window, GapBound]]:
    rounded_from = MAX_EXACT_INTEGER if feature.column.is_integer else math.inf
    compared, comparison = cells, EcdfComparison(cells, rounded_from)
    for window in monitor.windows:
        if window.baseline is not None:
            compared = cells.with_rolling_baseline(np.array(window.baseline, int))
            comparison = EcdfComparison(compared, rounded_from)
        if bound := comparison.bound_gap(window.first_bucket, window.window_id):
            # The distance to a constant is close to that constant.
            is_masked = are_numbers_masked(feature, compared, window.first_bucket, window.window_id)
            yield window, replace(bound, wasserstein_distance=None) if is_masked else bound


def _list_open_cells(
    feature: Feature, segment_id: int, window: Window, cells: AlignedCells, bound: GapBound
) -> Iterator[OpenCell]:
    first_read_bucket = window.first_bucket if window.baseline is None else window.baseline.start
    key = feature.column.index, segment_id, window.window_id, window.first_bucket, first_read_bucket
    ids, lows, highs = (each[bound.open_indexes].tolist() for each in (cells.cells, cells.lows, cells.highs))
    create_cell = partial(OpenCell, *key, bound.reference_count, bound.production_count)
    return map(create_cell, ids, bound.gaps_below.tolist(), lows, highs, strict=True)


def _create_row(key: TestKey, bound: GapBound, inner_gap: int) -> KsTestRow:
    gap, n, m = max(abs(bound.widest_gap), inner_gap), bound.reference_count, bound.production_count
    return KsTestRow(*key, gap / (n * m), compute_ks_p_value(gap, n, m), bound.wasserstein_distance)
