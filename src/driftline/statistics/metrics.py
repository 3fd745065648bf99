"""The table of model metrics. Each is a function of totals, which add up across rows, buckets and weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.tasks import MIN_PROBABILITY, ModelTask

if TYPE_CHECKING:
    from driftline.statistics.totals import Totals

# A class with fewer rows than this, which only an estimate can have, is left out of macro averages.
MIN_CLASS_ROWS = 0.5


def _count_rows(totals: Totals) -> float:
    return float(totals["row_count"])


@dataclass(frozen=True)
class Metric:
    """`compute` returns one value per row of its totals, and NaN where the metric is undefined."""

    name: str
    label: str
    applies_to: Callable[[ModelTask], bool]
    compute: Callable[[Totals], Floats]
    best: Literal["low", "high", "zero"]
    # The smallest harm that matters: this share of the reference's value of `floor_metric`, or else absolute.
    floor: float
    floor_metric: str | None = None
    bounds: tuple[float, float] = (0, 1)
    # False for a metric that also moves with the mix of targets, or that restates another.
    alerts: bool = True
    # Whether it is at its best if the predictions of all unlabelled rows are right.
    has_best_case: bool = True
    # How far sampling error raises it on average, in standard errors.
    sampling_bias: float = 0
    # A loss that one row can have although no row of the reference does. It must not make a segment alert.
    outlier_loss: float = 0
    # Whether it is the task's mean error or its complement, by which features are ranked.
    is_headline: bool = False
    # Whether it depends on the order of the scores, so that SQL computes it for each window.
    is_ranking: bool = False
    # The metric that must be worse too, because this one also falls when only the targets' spread shrinks.
    confirmed_by: str | None = None
    # Returns the number of rows in the smallest group that it averages over, given one vector of totals.
    count_support: Callable[[Totals], float] = _count_rows

    @property
    def is_proportion(self) -> bool:
        """Whether it is a share of successes, whose sampling error is at most a binomial's."""
        return self.best == "high" and self.bounds == (0, 1)

    def compute_harm[T: (float, Floats)](self, value: T, reference_value: float) -> T:
        """Return how much worse `value` is than `reference_value`, in the metric's unit."""
        if self.best == "zero":
            return abs(value) - abs(reference_value)
        return value - reference_value if self.best == "low" else reference_value - value

    def add_harm(self, reference_value: float, harm: float) -> float:
        """Return the value that is worse than `reference_value` by `harm`. For `zero`, it is a magnitude."""
        return reference_value - harm if self.best == "high" else abs(reference_value) + harm


def divide(numerator: Floats, denominator: Floats | Ints | np.float64) -> Floats:
    """Return the quotient, or NaN where `denominator` is not positive."""
    quotient: Floats = numerator / np.where(denominator > 0, denominator, np.nan)
    return quotient


def _compute_average(term: str, count: str = "row_count") -> Callable[[Totals], Floats]:
    return lambda totals: divide(totals[term], totals[count])


def _compute_rmse(totals: Totals) -> Floats:
    return np.sqrt(np.maximum(divide(totals["squared_error"], totals["row_count"]), 0))


def _compute_r2(totals: Totals) -> Floats:
    squares, deviation = totals["squared_deviation"], totals["deviation"]
    variation = squares - deviation * divide(deviation, totals["row_count"])
    # A constant target leaves only rounding error.
    return 1 - divide(totals["squared_error"], np.where(variation > 1e-12 * squares, variation, 0))


def _compute_accuracy(totals: Totals) -> Floats:
    return divide(totals["hits"].sum(axis=-1), totals["row_count"])


def _average_classes(totals: Totals, scores: Floats) -> Floats:
    """Return the positive class's score, or else the mean over the classes that are predicted or actual."""
    if (positive_index := totals.layout.positive_index) is not None:
        return scores[..., positive_index]
    is_present = totals["predicted"] + totals["actual"] >= MIN_CLASS_ROWS
    return divide((np.nan_to_num(scores) * is_present).sum(axis=-1), is_present.sum(axis=-1))


def _score_classes(predicted_weight: float) -> Callable[[Totals], Floats]:
    """Return hits over a mix of predicted and actual rows: recall at weight 0, F1 at 0.5, precision at 1."""

    def compute(totals: Totals) -> Floats:
        counts = predicted_weight * totals["predicted"] + (1 - predicted_weight) * totals["actual"]
        return _average_classes(totals, divide(totals["hits"], counts))

    return compute


def _compute_specificity(totals: Totals) -> Floats:
    negatives = totals["row_count"][..., None] - totals["actual"]
    return _average_classes(totals, 1 - divide(totals["predicted"] - totals["hits"], negatives))


def _average_curves(values: Floats) -> Floats:
    return divide(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


def _compute_roc_auc(totals: Totals) -> Floats:
    """Approximate the macro average from histograms of the scores. SQL computes the realized value."""
    positives, negatives = np.maximum(totals["positives"], 0), np.maximum(totals["negatives"], 0)
    concordant = (positives * (negatives.cumsum(axis=-1) - negatives / 2)).sum(axis=-1)
    return _average_curves(divide(concordant, positives.sum(axis=-1) * negatives.sum(axis=-1)))


def _compute_pr_auc(totals: Totals) -> Floats:
    """Approximate the macro average precision from histograms of the scores, as for ROC AUC."""
    positives, negatives = (np.maximum(totals[name], 0)[..., ::-1] for name in ("positives", "negatives"))
    precisions = divide(positives.cumsum(axis=-1), (positives + negatives).cumsum(axis=-1))
    return _average_curves(divide(np.nansum(positives * precisions, axis=-1), positives.sum(axis=-1)))


def _count_class_rows(totals: Totals, name: str = "actual") -> float:
    """Count the rows of the positive class, or else of the rarest class, as `predicted` or `actual`."""
    if (positive_index := totals.layout.positive_index) is not None:
        return float(totals[name][positive_index])
    return float(min(totals[name][totals["predicted"] + totals["actual"] > 0], default=0))


def _count_predicted_rows(totals: Totals) -> float:
    return _count_class_rows(totals, "predicted")


def _count_negative_rows(totals: Totals) -> float:
    index = totals.layout.positive_index
    return _count_rows(totals) - float(
        totals["actual"].max(initial=0) if index is None else totals["actual"][index]
    )


def _count_minority_rows(totals: Totals) -> float:
    return min(_count_class_rows(totals), _count_negative_rows(totals))


def _compute_calibration_error(totals: Totals) -> Floats:
    return divide(np.abs(totals["calibration_gap"]).sum(axis=-1), totals["valid_count"])


def _is_regression(task: ModelTask) -> bool:
    return not task.has_classes


def _has_classes(task: ModelTask) -> bool:
    return task.has_classes


def _has_probabilities(task: ModelTask) -> bool:
    return task.has_probabilities


def _has_scores(task: ModelTask) -> bool:
    return bool(task.rankings)


POSITIVE, UNBOUNDED = (0, math.inf), (-math.inf, math.inf)
# A task's first metric is its headline.
METRICS = (
    Metric(
        "mae",
        "MAE",
        _is_regression,
        _compute_average("absolute_error"),
        "low",
        0.1,
        "mae",
        POSITIVE,
        is_headline=True,
    ),
    Metric("rmse", "RMSE", _is_regression, _compute_rmse, "low", 0.1, "rmse", POSITIVE),
    Metric(
        "bias",
        "bias",
        _is_regression,
        _compute_average("error"),
        "zero",
        0.2,
        "mae",
        UNBOUNDED,
        alerts=False,
        has_best_case=False,
    ),
    Metric(
        "mape",
        "MAPE",
        _is_regression,
        _compute_average("relative_error", "nonzero_count"),
        "low",
        0.1,
        "mape",
        POSITIVE,
        alerts=False,
    ),
    Metric(
        "r2",
        "R²",
        _is_regression,
        _compute_r2,
        "high",
        0.02,
        None,
        (-math.inf, 1),
        alerts=False,
        has_best_case=False,
        confirmed_by="rmse",
    ),
    Metric("accuracy", "accuracy", _has_classes, _compute_accuracy, "high", 0.01, is_headline=True),
    Metric("f1", "F1", _has_classes, _score_classes(0.5), "high", 0.02, count_support=_count_class_rows),
    Metric(
        "precision",
        "precision",
        _has_classes,
        _score_classes(1),
        "high",
        0.02,
        count_support=_count_predicted_rows,
    ),
    Metric(
        "recall", "recall", _has_classes, _score_classes(0), "high", 0.02, count_support=_count_class_rows
    ),
    Metric(
        "specificity",
        "specificity",
        _has_classes,
        _compute_specificity,
        "high",
        0.02,
        alerts=False,
        count_support=_count_negative_rows,
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        _has_scores,
        _compute_roc_auc,
        "high",
        0.01,
        has_best_case=False,
        is_ranking=True,
        count_support=_count_minority_rows,
    ),
    Metric(
        "pr_auc",
        "PR AUC",
        _has_scores,
        _compute_pr_auc,
        "high",
        0.02,
        alerts=False,
        has_best_case=False,
        is_ranking=True,
        count_support=_count_minority_rows,
    ),
    Metric(
        "log_loss",
        "log loss",
        _has_probabilities,
        _compute_average("log_loss", "valid_count"),
        "low",
        0.05,
        "log_loss",
        POSITIVE,
        outlier_loss=-math.log(MIN_PROBABILITY),
    ),
    Metric(
        "calibration_error",
        "calibration error",
        _has_probabilities,
        _compute_calibration_error,
        "low",
        0.02,
        alerts=False,
        has_best_case=False,
        sampling_bias=2.5,
    ),
)
METRICS_BY_NAME = {metric.name: metric for metric in METRICS}


def list_metrics(task: ModelTask) -> list[Metric]:
    """Return the metrics that the task's predictions allow, with its headline first."""
    return [metric for metric in METRICS if metric.applies_to(task)]
