"""Evaluates a feature against a rolling baseline, from which the windows that alerted are left out."""

from dataclasses import dataclass, replace

import numpy as np

from driftline.alerts.baseline import BaselineRows, FeatureBaseline
from driftline.alerts.comparison import FeatureComparison, Score
from driftline.alerts.descriptions import ChangeDescriber
from driftline.alerts.reference_windows import ReferenceWindows
from driftline.alerts.samples import MonitorSamples
from driftline.planning.plan import Window
from driftline.statistics.arrays import Ints, Mask
from driftline.statistics.cells import AlignedCells
from driftline.statistics.distances import compute_distances, to_vectors


@dataclass(frozen=True)
class MissingCounts:
    """A feature's rows without a cell, by bucket."""

    buckets: Ints
    counts: Ints
    is_unreadable: Mask


class RollingComparison(FeatureComparison):
    """Compares one window with `buckets`. The baseline comes from exact counts, and not from a sample."""

    def __init__(
        self,
        samples: MonitorSamples,
        describer: ChangeDescriber,
        segment_id: int,
        cells: AlignedCells | None,
        buckets: Ints,
        missing: MissingCounts,
    ) -> None:
        cells = cells and cells.with_rolling_baseline(buckets)
        super().__init__(samples.with_baseline(buckets), describer, segment_id, cells)
        is_inside = np.isin(missing.buckets, buckets)
        self.buckets = buckets
        self.missing = MissingCounts(
            missing.buckets[is_inside], missing.counts[is_inside], missing.is_unreadable[is_inside]
        )

    def adjust_to_baseline(self, score: Score, window: Window) -> tuple[Score, Window]:
        """Return them against `buckets`. `score` is against the window's whole baseline."""
        if self.buckets.tolist() != list(window.baseline or ()):
            score = self._recompute_score(score, window)
            window = replace(window, reference_rows=int(self.monitor.volume.count_rows(self.buckets).sum()))
        return score, window

    def _recompute_score(self, score: Score, window: Window) -> Score:
        missing_count = int(self.missing.counts.sum())
        row_count = missing_count + (int(self.cells.reference_counts.sum()) if self.cells else 0)
        value_counts = (
            row_count - missing_count,
            round(score.production_rows * (1 - (score.production_missing_share or 0))),
        )
        status = score.status
        if score.production_rows and status != "missing_column":
            status = "ok" if min(value_counts) >= self.monitor.settings.min_rows else "too_few_rows"
            status = status if min(value_counts) else "all_missing"
        score = replace(
            score,
            status=status,
            reference_rows=row_count,
            reference_missing_share=missing_count / max(row_count, 1),
            reference_unreadable_share=self.missing.counts[self.missing.is_unreadable].sum()
            / max(row_count, 1),
        )
        if not self.cells or not min(value_counts):
            return score
        production = self.cells.count_production(window.first_bucket, window.window_id)
        counts = [
            np.append(self.cells.reference_counts, missing_count),
            np.append(production, score.production_rows - production.sum()),
        ]
        vectors = to_vectors(np.array(counts), self.is_ordered)
        distance = float(compute_distances(vectors[:1], vectors[1:], self.is_ordered)[0, 0])
        return replace(score, drift_score=distance)

    def _fit_baseline(self, span: int) -> FeatureBaseline | None:
        row_counts = self.monitor.volume.count_rows(self.buckets)
        windows = ReferenceWindows.from_counts(self.monitor.schedule, self.buckets, row_counts, span)
        if windows is None or self.cells is None:
            return None
        rows, production = self.cells.production_index.locate(self.buckets), self.cells.production
        return self._create_baseline(
            windows,
            BaselineRows(
                np.append(production.buckets[rows], self.missing.buckets),
                np.append(
                    self.cells.production_indexes[rows],
                    np.full(len(self.missing.buckets), len(self.cells.cells)),
                ),
                np.append(production.counts[rows], self.missing.counts),
            ),
        )
