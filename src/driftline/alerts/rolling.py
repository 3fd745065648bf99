"""Compares a window with a rolling baseline, from which the windows that alerted are left out."""

from dataclasses import dataclass, replace

import numpy as np

from driftline.alerts.comparison import Comparison
from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.distances import compute_distance


@dataclass(frozen=True)
class MissingCounts:
    """A feature's rows without a cell, by bucket."""

    buckets: Ints
    counts: Ints
    is_unreadable: Mask


def apply_rolling_baseline(comparison: Comparison, buckets: Ints, missing: MissingCounts) -> Comparison:
    """Return the comparison against `buckets`. The given score is against the window's whole baseline."""
    score, window, monitor = comparison.score, comparison.window, comparison.series.monitor
    cells = comparison.cells and comparison.cells.with_rolling_baseline(buckets)
    if buckets.tolist() == list(window.baseline or ()):
        return replace(comparison, cells=cells, baseline_buckets=buckets)
    missing_counts = missing.counts * np.isin(missing.buckets, buckets)
    missing_count = int(missing_counts.sum())
    value_count = int(cells.reference_counts.sum()) if cells else 0
    row_count = missing_count + value_count
    min_count = min(value_count, round(score.production_rows * (1 - (score.production_missing_share or 0))))
    status = score.status
    if score.production_rows and status != "missing_column":
        status = "ok" if min_count >= monitor.settings.min_rows else "too_few_rows"
        status = status if min_count else "all_missing"
    score = replace(
        score,
        status=status,
        reference_rows=row_count,
        reference_missing_share=missing_count / max(row_count, 1),
        reference_unreadable_share=missing_counts[missing.is_unreadable].sum() / max(row_count, 1),
    )
    if cells and min_count:
        score = replace(score, drift_score=_compute_score(comparison, cells.reference_counts, missing_count))
    window = replace(window, reference_rows=int(monitor.volume.count_rows(buckets).sum()))
    return Comparison(comparison.series, score, window, cells, buckets)


def _compute_score(comparison: Comparison, reference: Floats, missing_count: int) -> float:
    cells, score, window = comparison.cells, comparison.score, comparison.window
    assert cells and window.baseline is not None
    production = cells.count_production(window.first_bucket, window.window_id)
    if not comparison.is_ordered:
        production = np.append(production, score.production_rows - production.sum())
        return compute_distance(np.append(reference, missing_count), production, False)
    # The part of D that lies within cells is known only against the whole baseline.
    whole = cells.count_production(window.baseline.start, window.baseline.stop - 1)
    within_cells = (score.drift_score or 0) - compute_distance(whole, production, True) if whole.any() else 0
    return max(compute_distance(reference, production, True), within_cells)
