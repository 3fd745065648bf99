"""Reads a monitor's rows of int_drift__losses."""

import math

import numpy as np
from duckdb import DuckDBPyRelation

from driftline.alerts.outcomes import OutcomeSums
from driftline.config.privacy import MASKING_SCALE
from driftline.planning.plan import Monitor
from driftline.statistics.tasks import ModelTask
from driftline.statistics.totals import TotalsLayout
from driftline.steps.arrow_arrays import to_numpy
from driftline.steps.tables import filter_monitor, to_matrix

CLASS_KEYS = ("predicted_class", "actual_class")
KEYS = ("is_reference", "segment_id", "bucket", "is_labelled", *CLASS_KEYS, "calibration_bin")


class MonitorLosses:
    """The exact sums of both sides, and their ROC AUCs."""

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
        groups |= {key: groups[key] / MASKING_SCALE for key in CLASS_KEYS}
        groups |= zip(task.terms_sql, to_matrix(table["sums"], len(task.terms_sql)).T, strict=True)
        labels = np.union1d(*(groups[key] for key in CLASS_KEYS))
        self.labels, self._groups = labels[~np.isnan(labels)], groups
        self.layout = TotalsLayout(task, self.labels)
        self.segment_ids: list[int] = np.unique(groups["segment_id"]).astype(np.int64).tolist()
        aucs = rows.filter("roc_auc is not null").select("is_reference, segment_id, window_id, roc_auc")
        self._roc_aucs = {row[:3]: float(row[3]) for row in aucs.fetchall()}
        self._sums: dict[tuple[bool, int], OutcomeSums] = {}

    def get_sums(self, is_reference: bool, segment_id: int) -> OutcomeSums:
        """Return a segment's sums on one side. A rolling baseline is part of production."""
        if (key := (is_reference, segment_id)) not in self._sums:
            mask = (self._groups["is_reference"] == is_reference) & (self._groups["segment_id"] == segment_id)
            groups = {name: values[mask] for name, values in self._groups.items()}
            self._sums[key] = OutcomeSums.from_groups(self.layout, groups)
        return self._sums[key]

    def get_roc_auc(self, is_reference: bool, segment_id: int, window_id: int | None) -> float:
        """Return a segment's ROC AUC, or NaN. A fixed reference has no window."""
        return self._roc_aucs.get((is_reference, segment_id, window_id), math.nan)
