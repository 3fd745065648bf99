"""Reads a monitor's rows of LOSSES."""

import numpy as np
from duckdb import DuckDBPyRelation

from driftline.performance.outcomes import OutcomeSums
from driftline.planning.plan import Monitor
from driftline.runtime.arrow_arrays import to_numpy
from driftline.statistics.metrics import METRICS
from driftline.statistics.tasks import ModelTask
from driftline.statistics.totals import TotalsLayout
from driftline.steps.tables import filter_monitor, to_matrix

CLASS_KEYS = ("predicted_class", "actual_class")
KEYS = ("is_reference", "segment_id", "bucket", "is_labelled", *CLASS_KEYS, "calibration_bin")
# PR AUC is a sum of fractions, whose last digits depend on the order in which the engine adds them.
RANKING_DIGITS = 12


class MonitorLosses:
    """The exact sums of both sides, and their ranking metrics."""

    def __init__(self, monitor: Monitor, task: ModelTask, losses: DuckDBPyRelation) -> None:
        rows = filter_monitor(losses, monitor)
        # The order fixes the rounding of sums, whatever order the engine returned.
        table = (
            rows.filter("calibration_bin is not null")
            .order(", ".join(KEYS))
            .select(", ".join(f"cast({key} as double) as {key}" for key in KEYS) + ", sums")
            .to_arrow_table()
        )
        groups = {key: to_numpy(table[key]) for key in KEYS}
        groups |= zip(task.terms_sql, to_matrix(table["sums"], len(task.terms_sql)).T, strict=True)
        labels = np.union1d(*(groups[key] for key in CLASS_KEYS))
        self.labels, self._groups = labels[~np.isnan(labels)], groups
        self.layout = TotalsLayout(task, self.labels)
        self.segment_ids: list[int] = np.unique(groups["segment_id"]).astype(np.int64).tolist()
        names = [metric.name for metric in METRICS if metric.is_ranking]
        ranked = rows.filter("calibration_bin is null").select(
            "is_reference", "segment_id", "window_id", *names
        )
        self._rankings = {
            row[:3]: {
                name: round(value, RANKING_DIGITS)
                for name, value in zip(names, row[3:], strict=True)
                if value is not None
            }
            for row in ranked.fetchall()
        }
        self._sums: dict[tuple[bool, int], OutcomeSums] = {}

    def get_sums(self, is_reference: bool, segment_id: int) -> OutcomeSums:
        """Return a segment's sums on one side. A rolling baseline is part of production."""
        if (key := (is_reference, segment_id)) not in self._sums:
            mask = (self._groups["is_reference"] == is_reference) & (self._groups["segment_id"] == segment_id)
            groups = {name: values[mask] for name, values in self._groups.items()}
            self._sums[key] = OutcomeSums.from_groups(self.layout, groups)
        return self._sums[key]

    def get_rankings(self, is_reference: bool, segment_id: int, window_id: int | None) -> dict[str, float]:
        """Return those of a segment's ranking metrics that are defined. A fixed reference has no window."""
        return self._rankings.get((is_reference, segment_id, window_id), {})
