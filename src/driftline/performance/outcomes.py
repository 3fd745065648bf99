"""A model's outcomes on one side: exact sums by time bucket, and the reference's sampled rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from driftline.alerts.policy import POLICY
from driftline.alerts.samples import MonitorSamples
from driftline.config.columns import Role
from driftline.planning.plan import WHOLE_TABLE, Monitor
from driftline.planning.sampling import Sample
from driftline.planning.tasks import OUTCOME_ROWS
from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.influence import Influence
from driftline.statistics.tasks import MAX_MAGNITUDE, ModelTask
from driftline.statistics.totals import Columns, Totals, TotalsLayout, sum_by_group


@dataclass(frozen=True)
class OutcomeSums:
    """One segment's vectors, one per bucket in order. Rows with no readable time have a NaN bucket, last.

    `best_case` has every row, and counts the prediction of each unlabelled one as right.
    """

    layout: TotalsLayout
    buckets: Floats
    labelled: Floats
    best_case: Floats

    @classmethod
    def from_groups(cls, layout: TotalsLayout, groups: Columns) -> OutcomeSums:
        """Add up the rows of the scan of losses."""
        is_labelled = groups["is_labelled"] > 0
        completions = {name: np.zeros(len(is_labelled)) for name in layout.task.terms_sql} | {
            "row_count": groups["row_count"],
            "nonzero_count": groups["row_count"],
            "valid_count": groups.get("valid_count", groups["row_count"]),
            "actual_class": groups["predicted_class"],
        }
        vectors = layout.spread_groups(
            {
                name: np.where(is_labelled, values, completions.get(name, values))
                for name, values in groups.items()
            }
        )
        buckets, indexes = np.unique(groups["bucket"], return_inverse=True)
        labelled = sum_by_group(vectors, indexes[is_labelled], len(buckets), np.flatnonzero(is_labelled))
        return cls(layout, buckets, labelled, sum_by_group(vectors, indexes, len(buckets)))

    def select(self, first_bucket: int, bucket_count: int) -> OutcomeSums:
        """Return the sums of a range of buckets."""
        return self.select_rows(
            slice(*self.buckets.searchsorted([first_bucket, first_bucket + bucket_count]))
        )

    def select_rows(self, rows: slice | Mask) -> OutcomeSums:
        """Return the sums of some of `buckets`."""
        return OutcomeSums(self.layout, self.buckets[rows], self.labelled[rows], self.best_case[rows])

    @cached_property
    def labelled_count(self) -> int:
        """The number of rows with a prediction and a target."""
        return int(Totals(self.layout, self.labelled)["row_count"].sum())

    @cached_property
    def row_count(self) -> int:
        """The number of rows with a prediction."""
        return int(Totals(self.layout, self.best_case)["row_count"].sum())

    @property
    def invalid_share(self) -> float:
        """The share of the rows whose probabilities are missing or outside 0 to 1."""
        if not self.layout.task.has_probabilities or not self.row_count:
            return 0
        return 1 - float(Totals(self.layout, self.best_case)["valid_count"].sum()) / self.row_count

    def count_unpredicted_classes(self, reference: OutcomeSums, min_rows: int) -> int:
        """Count the classes that are never predicted, where `min_rows` predictions were to be expected."""
        if not self.layout.task.has_classes:
            return 0
        own, usual = (
            Totals(self.layout, each.best_case)["predicted"].sum(axis=0) for each in (self, reference)
        )
        return int(((own == 0) & (usual * self.row_count > min_rows * reference.row_count)).sum())

    def count_supports(self, is_best_case: bool) -> Floats:
        """Return, for each metric, the number of rows in the smallest group that it averages over."""
        totals = Totals(self.layout, (self.best_case if is_best_case else self.labelled).sum(axis=0))
        return np.array([metric.count_support(totals) for metric in self.layout.metrics], float)

    def compute_metrics(self) -> Floats:
        """Return each metric on the labelled rows. A ranking metric is NaN."""
        return self.layout.compute_metrics(self.labelled.sum(axis=0))

    def compute_best_metrics(self) -> Floats:
        """Return the best value that each metric can reach once all labels arrive, or NaN."""
        has_best_case = [metric.has_best_case for metric in self.layout.metrics]
        return np.where(has_best_case, self.layout.compute_metrics(self.best_case.sum(axis=0)), np.nan)


def read_task_columns(monitor: Monitor, sample: Sample) -> dict[str, Floats]:
    """Return the sample's columns under the names that the task's SQL reads. Unusable values are NaN."""
    prediction, target = monitor.list_columns(Role.PREDICTION, Role.TARGET)
    columns = {"predicted": prediction, "actual": target}
    columns |= {
        f"probability_{index}": each for index, each in enumerate(monitor.list_columns(Role.PROBABILITY))
    }
    values = {name: sample.values[:, column.index] for name, column in columns.items()}
    return {name: np.where(np.abs(each) < MAX_MAGNITUDE, each, np.nan) for name, each in values.items()}


class SampledOutcomes:
    """The labelled rows of a reference's sample, each as a vector that includes histograms of the scores."""

    def __init__(self, samples: MonitorSamples, task: ModelTask, labels: Floats) -> None:
        self.samples, self.monitor = samples, samples.monitor
        columns = read_task_columns(self.monitor, samples.reference)
        # Their indexes in the reference's sample.
        self.indexes = np.flatnonzero(~np.isnan(columns["predicted"] + columns["actual"]))[:OUTCOME_ROWS]
        self.rows = samples.reference[self.indexes]
        self.columns = {name: values[self.indexes] for name, values in columns.items()}
        self.layout = TotalsLayout(task, labels, self.columns if len(self.rows) else None)
        self._influences: dict[int, Influence | None] = {}

    @cached_property
    def vectors(self) -> csr_array:
        """One vector per row."""
        return self.layout.spread_rows(self.columns)

    @cached_property
    def support_shares(self) -> Floats:
        """For each metric, the share of the rows that are in the smallest group that it averages over."""
        totals = Totals(self.layout, self.vectors.sum(axis=0))
        return np.array([metric.count_support(totals) / len(self.rows) for metric in self.layout.metrics])

    @cached_property
    def window_indexes(self) -> Ints | None:
        """The index of each row's window among the reference's, or None if they are too few."""
        span = self.monitor.schedule.buckets_per_window
        if not self.monitor.schedule.has_time or not self.samples.get_reference_history(span).is_sufficient:
            return None
        return np.unique(self.monitor.schedule.get_buckets(self.rows.seconds) // span, return_inverse=True)[1]

    @cached_property
    def has_enough_windows(self) -> bool:
        """Whether the reference's windows show how the error varies over time."""
        indexes = self.window_indexes
        return indexes is not None and bool(
            get_filled_mask(np.bincount(indexes).astype(np.float64)).sum() >= POLICY.min_windows
        )

    def get_segment_mask(self, sample: Sample, segment_id: int) -> Mask:
        """Return which rows of a sample are in a segment."""
        indexes = [column.index for column in self.monitor.list_columns(Role.SEGMENT)]
        mask: Mask = (sample.values[:, indexes] == segment_id).any(axis=1) | (segment_id == WHOLE_TABLE)
        return mask

    def get_influence(self, segment_id: int) -> Influence | None:
        """Return the metrics' sampling error in a segment, or None if it has fewer rows than `min_rows`."""
        if segment_id not in self._influences:
            mask = self.get_segment_mask(self.rows, segment_id)
            has_rows = mask.sum() >= min(self.monitor.settings.min_rows, OUTCOME_ROWS // 10)
            self._influences[segment_id] = Influence(self.layout, self.vectors[mask]) if has_rows else None
        return self._influences[segment_id]

    def compute_by_window(self, vectors: csr_array, segment_id: int) -> tuple[Floats, Floats]:
        """Return the metrics of `vectors` and the row count in each filled window of the reference."""
        if self.window_indexes is None:
            return np.empty((0, len(self.layout.metrics))), np.empty(0)
        rows = np.flatnonzero(self.get_segment_mask(self.rows, segment_id))
        counts = np.bincount(self.window_indexes[rows]).astype(np.float64)
        sums, is_filled = (
            sum_by_group(vectors, self.window_indexes[rows], len(counts), rows),
            get_filled_mask(counts),
        )
        return self.layout.compute_metrics(sums[is_filled]), counts[is_filled]


def get_filled_mask(row_counts: Floats) -> Mask:
    """Return which windows have at least a quarter of the usual rows. The others are mostly noise."""
    return row_counts >= (np.median(row_counts[row_counts > 0]) / 4 if row_counts.any() else 1)
