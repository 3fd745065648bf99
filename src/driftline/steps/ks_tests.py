"""int_drift__ecdf_gaps and int_drift__ks_tests: the Python parts of the exact Kolmogorov-Smirnov test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.descriptions import are_numbers_masked
from driftline.config.limits import CATEGORY_LIMIT
from driftline.planning.plan import Feature, Monitor
from driftline.runtime.run import Run
from driftline.statistics.cells import AlignedCells
from driftline.statistics.ecdf import MAX_EXACT_INTEGER, EcdfComparison
from driftline.statistics.p_values import compute_ks_p_value
from driftline.steps.cell_tables import CellReader
from driftline.steps.tables import read_rows, to_table


@dataclass(frozen=True)
class GapRow:
    """With no cell, the widest gap at a cell's edge. Otherwise a cell to open, and the gap just below it."""

    feature_id: int
    segment_id: int
    window_id: int
    first_bucket: int
    baseline_first_bucket: int | None
    n: int
    m: int
    gap: int
    wasserstein_distance: float | None = None
    cell: int | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class WidestGapRow:
    """A row of int_drift__widest_gaps."""

    feature_id: int
    segment_id: int
    window_id: int
    n: int
    m: int
    gap: int
    wasserstein_distance: float | None


@dataclass(frozen=True)
class KsTestRow:
    """The result of one test."""

    feature_id: int
    segment_id: int
    window_id: int
    statistic: float
    p_value: float
    wasserstein_distance: float | None


def bound_ecdf_gaps(
    run: Run, reference_cells: DuckDBPyRelation, production_cells: DuckDBPyRelation
) -> pa.Table:
    """Bound each numeric feature's D from its cells. Also enforce the limit on categories."""
    reader = CellReader(reference_cells, production_cells)
    cell_counts: dict[int, int] = {}
    for table in (reference_cells, production_cells):
        for feature_id, count in (
            table.filter("segment_id = 0").aggregate("feature_id, count(distinct cell)").fetchall()
        ):
            cell_counts[feature_id] = max(count, cell_counts.get(feature_id, 0))

    def bound_monitor(monitor: Monitor) -> Iterator[GapRow]:
        for feature in run.progress.track_items(monitor.features, f"{monitor.name}: bounding D of feature"):
            if not feature.type.is_ordered:
                CATEGORY_LIMIT.check_count(
                    cell_counts.get(feature.feature_id, 0), f"categories in {feature.name}"
                )
            if not feature.type.is_ordered or feature.type.content:
                continue
            for segment_id, cells in reader.read_cells(monitor, feature).items():
                yield from _bound_windows(monitor, feature, segment_id, cells)

    return to_table(GapRow, run.collect_rows(run.due_monitors, bound_monitor))


def _bound_windows(
    monitor: Monitor, feature: Feature, segment_id: int, cells: AlignedCells
) -> Iterator[GapRow]:
    rounded_from = MAX_EXACT_INTEGER if feature.column.is_integer else math.inf
    compared, comparison = cells, EcdfComparison(cells, rounded_from)
    for window in monitor.windows:
        if window.baseline is not None:
            compared = cells.with_rolling_baseline(np.array(window.baseline, int))
            comparison = EcdfComparison(compared, rounded_from)
        if not (bound := comparison.bound_gap(window.first_bucket, window.window_id)):
            continue
        row = GapRow(
            feature.feature_id,
            segment_id,
            window.window_id,
            window.first_bucket,
            None if window.baseline is None else window.baseline.start,
            bound.reference_count,
            bound.production_count,
            bound.widest_gap,
        )
        # The distance to a constant is close to that constant.
        is_masked = are_numbers_masked(feature, compared, window.first_bucket, window.window_id)
        yield replace(row, wasserstein_distance=None if is_masked else bound.wasserstein_distance)
        for index, gap in zip(bound.open_indexes, bound.gaps_below, strict=True):
            yield replace(
                row, gap=gap, cell=cells.cells[index], low=cells.lows[index], high=cells.highs[index]
            )


def run_ks_tests(widest_gaps: DuckDBPyRelation) -> pa.Table:
    """Return D and its p-value for each widest gap."""
    rows = (
        KsTestRow(
            row.feature_id,
            row.segment_id,
            row.window_id,
            row.gap / (row.n * row.m),
            compute_ks_p_value(row.gap, row.n, row.m),
            row.wasserstein_distance,
        )
        for row in read_rows(WidestGapRow, widest_gaps)
    )
    return to_table(KsTestRow, rows)
