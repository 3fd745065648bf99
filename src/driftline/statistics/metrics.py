"""The table of model metrics. Each is a function of totals, which add up across rows, buckets and weights."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.tasks import ModelTask

if TYPE_CHECKING:
    from driftline.statistics.totals import Totals

# A class with fewer rows than this, which only an estimate can have, is left out of macro averages.
MIN_CLASS_ROWS = 0.5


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


def _score_classes(predicted_weight: float) -> Callable[[Totals], Floats]:
    """Return hits over a mix of predicted and actual rows: recall at weight 0, F1 at 0.5, precision at 1."""

    def compute(totals: Totals) -> Floats:
        predicted, actual = totals["predicted"], totals["actual"]
        scores = divide(totals["hits"], predicted_weight * predicted + (1 - predicted_weight) * actual)
        if (positive_index := totals.layout.positive_index) is not None:
            return scores[..., positive_index]
        is_present = predicted + actual >= MIN_CLASS_ROWS
        return divide((np.nan_to_num(scores) * is_present).sum(axis=-1), is_present.sum(axis=-1))

    return compute


def _compute_roc_auc(totals: Totals) -> Floats:
    """Approximate the macro average from histograms of the scores. SQL computes the realized value."""
    positives, negatives = np.maximum(totals["positives"], 0), np.maximum(totals["negatives"], 0)
    concordant = (positives * (negatives.cumsum(axis=-1) - negatives / 2)).sum(axis=-1)
    aucs = divide(concordant, positives.sum(axis=-1) * negatives.sum(axis=-1))
    return divide(np.nansum(aucs, axis=-1), np.isfinite(aucs).sum(axis=-1))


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
ROC_AUC = Metric("roc_auc", "ROC AUC", _has_scores, _compute_roc_auc, "high", 0.01, has_best_case=False)
# A task's first metric is its headline, by which features are ranked.
METRICS = (
    Metric("mae", "MAE", _is_regression, _compute_average("absolute_error"), "low", 0.1, "mae", POSITIVE),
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
    ),
    Metric("accuracy", "accuracy", _has_classes, _compute_accuracy, "high", 0.01),
    Metric("f1", "F1", _has_classes, _score_classes(0.5), "high", 0.02),
    Metric("precision", "precision", _has_classes, _score_classes(1), "high", 0.02),
    Metric("recall", "recall", _has_classes, _score_classes(0), "high", 0.02),
    ROC_AUC,
    Metric(
        "log_loss",
        "log loss",
        _has_probabilities,
        _compute_average("log_loss", "valid_count"),
        "low",
        0.05,
        "log_loss",
        POSITIVE,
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
