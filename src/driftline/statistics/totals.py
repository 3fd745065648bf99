"""Lays a task's sums out as vectors, so that a window, a resample and an estimate are each a weighted sum."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.metrics import list_metrics
from driftline.statistics.row_sql import evaluate_sql
from driftline.statistics.tasks import CALIBRATION_BIN_COUNT, ModelTask

# Histograms of this many quantiles of each score approximate a sample's ROC AUC and PR AUC.
SCORE_BIN_COUNT = 64

type Columns = Mapping[str, Floats]


class TotalsLayout:
    """Assigns each sum its indexes in a vector. `labels` must hold every predicted and actual class."""

    def __init__(self, task: ModelTask, labels: Floats, reference: Columns | None = None) -> None:
        """With sampled `reference` columns, the vector also has histograms of the scores."""
        self.task, self.metrics = task, list_metrics(task)
        positive = task.positive_class if task.threshold is None else 1
        self.classes = np.unique(np.append(labels, [] if positive is None else [positive]))
        if task.threshold is not None:
            self.classes = np.array([0.0, 1.0])
        self.positive_index = None if positive is None else int(self.classes.searchsorted(positive))
        shapes: dict[str, tuple[int, ...]] = dict.fromkeys(task.terms_sql, ())
        if task.has_classes:
            shapes |= dict.fromkeys(("hits", "predicted", "actual"), (len(self.classes),))
        if task.has_probabilities:
            shapes["calibration_gap"] = (CALIBRATION_BIN_COUNT,)
        self.score_edges = []
        if reference:
            quantiles = np.arange(1, SCORE_BIN_COUNT) / SCORE_BIN_COUNT
            self.score_edges = [
                np.quantile(np.nan_to_num(reference[name]), quantiles) for name, _ in task.rankings
            ]
        shapes |= dict.fromkeys(("positives", "negatives"), (len(self.score_edges), SCORE_BIN_COUNT))
        offsets = np.cumsum([0, *map(math.prod, shapes.values())]).tolist()
        self.shapes, self.offsets, self.width = shapes, dict(zip(shapes, offsets, strict=False)), offsets[-1]

    def spread_groups(self, groups: Columns) -> csr_array:
        """Return one vector for each group of rows, given the task's keys and the sums of its terms."""
        return self._build_matrix(self._list_entries(groups))

    def spread_rows(self, columns: Columns) -> csr_array:
        """Return one vector for each labelled row, given the columns that the task's SQL reads."""
        task, counts = self.task, np.ones(len(columns["predicted"]))
        columns = {**columns, **{name: value * counts for name, value in task.constants.items()}}
        # DuckDB lets an expression read the aliases before it.
        entries = self._list_entries(evaluate_sql(task.derived_sql | task.keys_sql | task.terms_sql, columns))
        for index, (edges, (score, code)) in enumerate(zip(self.score_edges, task.rankings, strict=False)):
            offsets = np.where(
                columns["actual"] == columns[code], self.offsets["positives"], self.offsets["negatives"]
            )
            bins = index * SCORE_BIN_COUNT + edges.searchsorted(columns[score])
            entries.append((offsets + bins, counts * ~np.isnan(columns[score])))
        return self._build_matrix(entries)

    def compute_metrics(self, vectors: Floats) -> Floats:
        """Return the task's metrics, along the last axis, for vectors along the last axis."""
        totals = Totals(self, vectors)
        return np.stack([metric.compute(totals) for metric in self.metrics], axis=-1)

    def _list_entries(self, groups: Columns) -> list[tuple[Ints, Floats]]:
        counts, bins = groups["row_count"], groups["calibration_bin"].astype(np.int64)
        entries = [
            (self.offsets[name] + bins * bool(self.shapes[name]), groups[name])
            for name in self.task.terms_sql
        ]
        if self.task.has_classes:
            predicted, actual = (
                self.classes.searchsorted(groups[key]) for key in ("predicted_class", "actual_class")
            )
            entries += [
                (self.offsets["predicted"] + predicted, counts),
                (self.offsets["actual"] + actual, counts),
                (self.offsets["hits"] + actual, counts * (predicted == actual)),
            ]
        return entries

    def _build_matrix(self, entries: list[tuple[Ints, Floats]]) -> csr_array:
        indexes, values = (np.column_stack(arrays) for arrays in zip(*entries, strict=True))
        row_starts = np.arange(len(values) + 1) * len(entries)
        return csr_array((values.ravel(), indexes.ravel(), row_starts), shape=(len(values), self.width))


@dataclass(frozen=True)
class Totals:
    """Vectors of sums along the last axis, read by name."""

    layout: TotalsLayout
    vectors: Floats

    def __getitem__(self, name: str) -> Floats:
        start, shape = self.layout.offsets[name], self.layout.shapes[name]
        return self.vectors[..., start : start + math.prod(shape)].reshape(self.vectors.shape[:-1] + shape)


def sum_by_group(matrix: csr_array, groups: Ints, group_count: int, rows: Ints | None = None) -> Floats:
    """Return each group's sum of vectors. Element i of `groups` is the group of `rows[i]`, or of row i."""
    rows = np.arange(len(groups)) if rows is None else rows
    membership = csr_array((np.ones(len(groups)), (groups, rows)), shape=(group_count, matrix.shape[0]))
    sums: Floats = (membership @ matrix).toarray()
    return sums
