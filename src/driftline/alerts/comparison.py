"""What the checks of one feature in one segment read: its scores, its cells and its baseline."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from driftline.alerts.baseline import BaselineRows, FeatureBaseline
from driftline.alerts.descriptions import ChangeDescriber
from driftline.alerts.reference_windows import ReferenceWindows
from driftline.alerts.samples import MonitorSamples
from driftline.findings.alerts import Alert
from driftline.planning.plan import Window
from driftline.statistics.cells import AlignedCells

# A partly empty window's span is rounded up to one of this many lengths, which bounds the baselines fitted.
SPAN_STEPS = 12


@dataclass(frozen=True)
class Score:
    """The columns of int_drift__scores that alerts read."""

    feature_id: int
    segment_id: int
    window_id: int
    status: str
    drift_score: float | None
    drift_detected: bool | None
    reference_rows: int
    production_rows: int
    reference_missing_share: float | None
    production_missing_share: float | None
    reference_unreadable_share: float | None
    unreadable_share: float | None


@dataclass(frozen=True)
class Finding:
    """An alert that one rule would raise, and the share of the rows that it accounts for."""

    size: float
    alert: Alert


class FeatureComparison:
    """One feature in one segment against a fixed reference. A baseline is fitted when a check needs it."""

    def __init__(
        self, samples: MonitorSamples, describer: ChangeDescriber, segment_id: int, cells: AlignedCells | None
    ) -> None:
        self.samples, self.monitor, self.describer = samples, samples.monitor, describer
        self.feature, self.segment_id, self.cells = describer.feature, segment_id, cells
        self.is_ordered = self.feature.type.is_ordered
        self._get_baseline = cache(self._fit_baseline)

    def adjust_to_baseline(self, score: Score, window: Window) -> tuple[Score, Window]:
        """Return the score and the window against the rows that alerts take as the reference."""
        return score, window

    def get_span(self, window: Window) -> int:
        """Return the number of buckets that a window's rows cover, roughly."""
        step = math.ceil(window.span / SPAN_STEPS)
        return min(window.span, math.ceil(window.occupied_span / step) * step)

    def get_baseline(self, window: Window) -> FeatureBaseline | None:
        """Return the reference's windows that are as long as this one's rows cover, and not much smaller."""
        baseline = self._get_baseline(self.get_span(window))
        return baseline and baseline.select_comparable(window.production_rows / max(window.reference_rows, 1))

    def _fit_baseline(self, span: int) -> FeatureBaseline | None:
        windows = self.samples.get_reference_windows(span)
        if windows is None or self.cells is None or self.segment_id not in self.samples.segment_rows:
            return None
        rows = self.samples.segment_rows[self.segment_id]
        rows = rows[~np.isnan(windows.row_buckets[rows])]
        values = self.samples.reference.values[rows, self.feature.column.index]
        lows, by_value = self.cells.reference.lows, np.argsort(self.cells.reference.lows)
        # A binary search for values in order is several times as fast.
        order, positions = np.argsort(values), np.empty(len(values), np.int64)
        positions[order] = lows[by_value].searchsorted(values[order], "right") - 1
        indexes = self.cells.reference_indexes[by_value][positions]
        indexes[np.isnan(values)] = len(self.cells.cells)
        return self._create_baseline(
            windows, BaselineRows(windows.row_buckets[rows].astype(np.int64), indexes)
        )

    def _create_baseline(self, windows: ReferenceWindows, rows: BaselineRows) -> FeatureBaseline | None:
        assert self.cells
        baseline = FeatureBaseline(windows, self.cells, rows, self.is_ordered)
        return baseline if baseline.windows.is_sufficient else None
