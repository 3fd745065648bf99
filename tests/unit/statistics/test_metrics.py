"""Metrics against scikit-learn, and their sampling error and its bounds by simulation."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from driftline.statistics.density_ratio import compute_effective_sample_size
from driftline.statistics.influence import Influence
from driftline.statistics.significance import ALPHA, compute_sampling_bound, measure_significance
from driftline.statistics.tasks import ModelTask
from driftline.statistics.totals import TotalsLayout, sum_by_group

TASKS = {
    "regression": ModelTask("regression", False, center=1e9),
    "binary": ModelTask("binary", False, positive_class=1, threshold=0.4, has_probabilities=True),
    "multiclass": ModelTask("multiclass", False, classes=(0, 1, 2), has_probabilities=True),
}


def draw_columns(task, size, seed=0):
    rng = np.random.default_rng(seed)
    if task == "regression":
        # So far from 0 that a plain sum of squares would lose the variance.
        predicted = rng.normal(1e9, 2, size)
        return {"predicted": predicted, "actual": predicted + rng.gamma(2, size=size)}
    chances = rng.dirichlet([1, 1] if task == "binary" else [1, 1, 0.5], size)
    actual = (rng.random((size, 1)) ** 2 > chances.cumsum(axis=1)).sum(axis=1) * 1.0
    if task == "binary":
        return {"predicted": chances[:, 1], "actual": actual}
    columns = {f"probability_{index}": chances[:, index] for index in range(3)}
    return columns | {"predicted": chances.argmax(axis=1) * 1.0, "actual": actual}


def compute_calibration_error(is_event, confidences, sample_weight):
    bins = np.digitize(confidences, np.arange(1, 10) / 10, right=True)
    gaps = (
        np.average((is_event - confidences)[bins == each], weights=sample_weight[bins == each])
        for each in np.unique(bins)
    )
    return np.average(np.abs(list(gaps)), weights=np.bincount(bins, sample_weight)[np.unique(bins)])


def compute_specificity(actual, labels, average, sample_weight):
    matrices = metrics.multilabel_confusion_matrix(actual, labels, sample_weight=sample_weight)
    specificities = matrices[:, 0, 0] / matrices[:, 0].sum(axis=1)
    return specificities[1] if average == "binary" else specificities.mean()


def list_expected_functions(task, columns):
    actual, predicted = columns["actual"], columns["predicted"]
    if task == "regression":
        return {
            "mae": partial(metrics.mean_absolute_error, actual, predicted),
            "rmse": partial(metrics.root_mean_squared_error, actual, predicted),
            "bias": lambda sample_weight: np.average(predicted - actual, weights=sample_weight),
            "mape": partial(metrics.mean_absolute_percentage_error, actual, predicted),
            "r2": partial(metrics.r2_score, actual, predicted),
        }
    labels, scores, average, events = predicted >= 0.4, predicted, "binary", (actual, predicted)
    if task == "multiclass":
        scores = np.column_stack([columns[f"probability_{index}"] for index in range(3)])
        labels, average, events = predicted, "macro", (actual == predicted, scores.max(axis=1))
    return {
        "accuracy": partial(metrics.accuracy_score, actual, labels),
        "f1": partial(metrics.f1_score, actual, labels, average=average),
        "precision": partial(metrics.precision_score, actual, labels, average=average),
        "recall": partial(metrics.recall_score, actual, labels, average=average),
        "roc_auc": partial(metrics.roc_auc_score, actual, scores, multi_class="ovr"),
        "specificity": partial(compute_specificity, actual, labels, average),
        "pr_auc": partial(metrics.average_precision_score, actual, scores),
        "log_loss": partial(metrics.log_loss, actual, scores),
        "calibration_error": partial(compute_calibration_error, *events),
    }


def compute_metrics(task, columns, weights):
    layout = TotalsLayout(task, np.union1d(columns["actual"], columns["predicted"]), columns)
    values = layout.compute_metrics(weights @ layout.spread_rows(columns))
    return {metric.name: value for metric, value in zip(layout.metrics, values, strict=True)}


@pytest.mark.parametrize("task", TASKS)
def test_weighted_metrics_match_scikit_learn(task):
    columns, weights = draw_columns(task, 2000), np.random.default_rng(1).random(2000)
    expected = {
        name: function(sample_weight=weights)
        for name, function in list_expected_functions(task, columns).items()
    }
    actual = compute_metrics(TASKS[task], columns, weights)
    # On a sample, ROC AUC and PR AUC come from histograms.
    assert actual.pop("roc_auc", 0) == pytest.approx(expected.pop("roc_auc", 0), abs=1e-3)
    assert actual.pop("pr_auc", 0) == pytest.approx(expected.pop("pr_auc", 0), abs=0.02)
    assert actual == pytest.approx(expected, rel=1e-9)


def test_macro_averages_count_a_class_that_is_only_predicted_or_never_predicted():
    columns = {"actual": np.array([0.0, 0, 1, 2, 2]), "predicted": np.array([0.0, 3, 1, 1, 0])}
    actual = compute_metrics(ModelTask("multiclass", False), columns, np.ones(5))
    expected = metrics.precision_recall_fscore_support(*columns.values(), average="macro", zero_division=0)
    assert [actual[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])


def test_a_certain_wrong_probability_has_the_log_loss_of_scikit_learn():
    columns = {"actual": np.array([0.0, 1, 1]), "predicted": np.array([1.0, 0, 1])}
    assert compute_metrics(TASKS["binary"], columns, np.ones(3))["log_loss"] == pytest.approx(
        metrics.log_loss(*columns.values())
    )


def test_undefined_metrics_are_nan():
    columns = {"actual": np.zeros(3), "predicted": np.full(3, 0.1)}
    values = compute_metrics(TASKS["binary"], columns, np.ones(3)) | compute_metrics(
        TASKS["regression"], columns, np.ones(3)
    )
    assert {name for name, value in values.items() if np.isnan(value)} == {
        "f1",
        "precision",
        "recall",
        "roc_auc",
        "pr_auc",
        "mape",
        "r2",
    }


@pytest.mark.parametrize("task", TASKS)
def test_the_delta_method_gives_the_spread_between_samples(task):
    columns = draw_columns(task, 300 * 400)
    layout = TotalsLayout(TASKS[task], np.arange(3.0), columns)
    vectors = layout.spread_rows(columns)
    by_sample = layout.compute_metrics(sum_by_group(vectors, np.arange(300 * 400) // 400, 300))
    # Calibration error is far from linear where a bin's gap is near 0.
    is_smooth = [not metric.sampling_bias for metric in layout.metrics]
    actual = Influence(layout, vectors).deviations / 400**0.5
    assert actual[is_smooth] == pytest.approx(by_sample.std(axis=0)[is_smooth], rel=0.15)


@pytest.mark.parametrize(("weights", "expected"), [([2, 2, 2, 0], 3), ([3, 1], 1.6), ([0, 0], 0)])
def test_the_effective_sample_size(weights, expected):
    assert compute_effective_sample_size(np.array(weights, float)) == pytest.approx(expected)


@pytest.mark.parametrize("is_ordered", [True, False])
def test_chance_rarely_exceeds_the_sampling_bound(is_ordered):
    rng, ratios = np.random.default_rng(0), []
    for reference, production in zip(
        *(rng.multinomial(n, [0.02] * 50, 1000) for n in (2000, 300)), strict=True
    ):
        difference = reference / 2000 - production / 300
        distance = np.abs(difference.cumsum()).max() if is_ordered else np.abs(difference).sum() / 2
        ratios.append(distance / compute_sampling_bound(reference, production, is_ordered, 1, (1, 1)))
    assert np.mean(np.array(ratios) > 1) <= ALPHA and max(ratios) > 0.6


def test_only_a_real_difference_of_shares_is_significant():
    rng = np.random.default_rng(0)
    for share, expected in ((0.1, 0), (0.3, 1)):
        counts = zip(rng.binomial(2000, 0.1, 1000), rng.binomial(300, share, 1000), strict=True)
        rate = np.mean([measure_significance(a / 2000, 2000, b / 300, 300, 1) > 1 for a, b in counts])
        assert rate == pytest.approx(expected, abs=ALPHA)
