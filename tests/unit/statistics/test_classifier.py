"""The domain classifier on seeded samples whose AUC is known."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from driftline.statistics.classifier import ClassifierDataset, DomainClassifier


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def build_dataset(reference, production, categorical_columns=(), entities=None):
    is_categorical = np.isin(np.arange(reference.shape[1]), categorical_columns)
    return ClassifierDataset.from_sides(reference, production, is_categorical, entities)


def fit_classifier(*args, **kwargs):
    return DomainClassifier(build_dataset(*args, **kwargs))


def sample_repeated(generator, copy_count, sampling_rate=1):
    rows = generator.normal(size=(round(150 / copy_count / sampling_rate), 2)).repeat(copy_count, axis=0)
    return generator.permutation(rows)[:150]


# By name: a function that samples one side, the categorical columns and the entities.
NULL_CASES = {
    "continuous": (lambda generator: generator.normal(size=(150, 2)), (), None),
    "ages": (lambda generator: generator.integers(18, 80, (100, 1)), (), None),
    "stores": (lambda generator: generator.integers([50, 7], size=(1000, 2)), (0, 1), None),
    "flags": (lambda generator: generator.integers(2, size=(150, 3)), (), None),
    "repeated": (lambda generator: sample_repeated(generator, 3), (), None),
    "repeated_unevenly": (
        lambda generator: generator.normal(size=(40, 2)).repeat(generator.geometric(0.15, 40), axis=0),
        (),
        None,
    ),
    "subsampled_repeats": (lambda generator: sample_repeated(generator, 5, 0.5), (), None),
    "entities": (
        lambda generator: generator.normal(generator.normal(size=(30, 2)).repeat(5, axis=0), 0.1),
        (),
        np.arange(60.0).repeat(5),
    ),
}


@pytest.mark.ci
@pytest.mark.parametrize("case", NULL_CASES)
def test_statistics_are_unbiased_without_a_shift(generator, case):
    sample_side, *arguments = NULL_CASES[case]
    runs = [fit_classifier(sample_side(generator), sample_side(generator), *arguments) for _ in range(40)]
    intervals = np.array([run.estimate_auc().compute_interval() for run in runs])
    assert np.mean([run.auc for run in runs]) == pytest.approx(0.5, abs=0.035)
    assert ((intervals[:, 0] <= 0.5) & (intervals[:, 1] >= 0.5)).mean() >= 0.85
    assert np.mean([run.compute_importances() for run in runs]) == pytest.approx(0, abs=0.03)
    assert np.mean([run.compute_feature_aucs() for run in runs]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("decimals", "copy_count"), [(9, 1), (9, 20), (0, 1)])
def test_identical_sides_give_one_half(generator, decimals, copy_count):
    rows = generator.normal(0, 3, (300, 1)).round(decimals).repeat(copy_count, axis=0)
    classifier = fit_classifier(rows, rows)
    low, high = classifier.estimate_auc().compute_interval()
    assert low < classifier.auc < high
    assert classifier.auc == pytest.approx(0.5)


def test_mean_shift_reaches_the_optimal_auc(generator):
    reference, production = generator.normal(size=(2, 5000, 3))
    classifier = fit_classifier(reference, production + np.array([1, 0, 0]))
    low, high = classifier.estimate_auc().compute_interval()
    assert low < norm.cdf(1 / np.sqrt(2)) < high < low + 0.03


def test_shift_in_a_flag_is_learned_from_four_distinct_rows(generator):
    reference, production = (generator.random((5000, 2)) < [rate, 0.5] for rate in (0.2, 0.8))
    assert fit_classifier(reference, production).auc == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("category_count", [1, 5])
def test_disjoint_categories_are_separated(generator, category_count):
    reference, production = generator.integers(category_count, size=(2, 200, 1))
    assert fit_classifier(reference, production + category_count, [0]).auc == 1


def test_shift_among_many_categories_of_one_column_is_learned(generator):
    reference, production = (generator.integers(count, size=(3000, 1)) for count in (100, 50))
    assert fit_classifier(reference, production, [0]).auc == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("copy_count", [1, 3])
def test_stuck_row_is_a_shift(generator, copy_count):
    reference, production = generator.normal(size=(2, 1500 // copy_count, 3)).repeat(copy_count, axis=1)
    production[:750] = 0
    assert fit_classifier(reference, production).auc == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("categorical_columns", [(), (0,)])
def test_missing_values_are_a_signal(generator, categorical_columns):
    reference, production = generator.integers(5, size=(2, 1000, 1)).astype(float)
    production[:500] = np.nan
    classifier = fit_classifier(reference, production, categorical_columns)
    assert [classifier.auc, *classifier.compute_feature_aucs()] == pytest.approx([0.75] * 2, abs=0.04)


def test_correlation_change_has_importance_but_no_single_feature_auc(generator):
    reference, production = generator.normal(size=(2, 3000, 16))
    for side, correlation in ((reference, 0.9), (production, -0.9)):
        side[:, 1] = correlation * side[:, 0] + np.sqrt(1 - correlation**2) * side[:, 1]
    classifier = fit_classifier(reference, production)
    assert classifier.auc > 0.85
    assert np.flatnonzero(classifier.compute_importances() > 0.02).tolist() == [0, 1]
    assert classifier.compute_feature_aucs() == pytest.approx(0.5, abs=0.03)


def test_duplicate_columns_both_have_their_single_feature_auc(generator):
    reference, production = generator.normal(size=(2, 2000, 2))[..., [0, 0, 1]]
    aucs = fit_classifier(reference, production + np.array([2, 2, 0])).compute_feature_aucs()
    assert aucs == pytest.approx([norm.cdf(np.sqrt(2))] * 2 + [0.5], abs=0.03)


def test_shifted_column_ranks_first_among_a_thousand(generator):
    reference, production = generator.normal(size=(2, 200, 1000))
    production[:, 777] += 1.5
    assert fit_classifier(reference, production).compute_importances().argmax() == 777


def test_constant_empty_and_infinite_columns_are_accepted(generator):
    reference, production = (
        np.column_stack([np.ones(50), np.full((50, 2), np.nan), np.full(50, value), generator.random(50)])
        for value in (-np.inf, np.inf)
    )
    classifier = fit_classifier(reference, production, [2])
    assert classifier.auc == 1
    assert classifier.compute_importances()[:3].tolist() == [0, 0, 0]
    assert classifier.compute_feature_aucs()[:4].tolist() == [0.5, 0.5, 0.5, 1]


def test_auc_is_the_mean_over_folds_of_scikit_learns(generator):
    classifier = fit_classifier(*generator.integers(9, size=(2, 300, 2)))
    labels, folds, scores = (
        classifier.dataset.is_production,
        classifier.dataset.folds,
        classifier.get_scores(),
    )
    expected = np.mean([roc_auc_score(labels[folds == fold], scores[folds == fold]) for fold in range(3)])
    assert classifier.auc == pytest.approx(expected)


@pytest.mark.parametrize("value_count", [2, 10, 1000])
def test_row_order_does_not_change_results(generator, value_count):
    sides = generator.integers(value_count, size=(2, 2500, 3))
    first, second = (fit_classifier(*rows, [0]) for rows in (sides, generator.permutation(sides, axis=1)))
    assert first.auc == second.auc
    assert first.compute_importances().tolist() == second.compute_importances().tolist()
    assert first.compute_feature_aucs().tolist() == second.compute_feature_aucs().tolist()


def test_interval_widens_for_duplicated_rows(generator):
    distinct_rows, repeated_rows = generator.normal(size=(2, 2, 1000, 2))
    widths = [
        np.ptp(fit_classifier(*rows).estimate_auc().compute_interval())
        for rows in (distinct_rows, repeated_rows[:, :250].repeat(4, axis=1))
    ]
    assert widths[1] / widths[0] == pytest.approx(2, abs=0.1)


def test_shift_common_to_a_few_paired_entities_is_significant(generator):
    reference, production = generator.normal(size=(2, 1000, 2))
    entities = generator.integers(6, size=2000).astype(float)
    classifier = fit_classifier(reference, production + 1, entities=entities)
    assert classifier.estimate_auc().compute_interval()[0] > 0.7


def test_rows_of_an_entity_share_a_fold_and_rows_without_one_do_not(generator):
    entities = np.where(np.arange(600) % 2, generator.integers(30, size=600), np.nan)
    folds = build_dataset(*generator.normal(size=(2, 300, 2)), entities=entities).folds
    assert all(len(set(folds[entities == entity])) == 1 for entity in range(30))
    assert set(folds[np.isnan(entities)]) == {0, 1, 2}


@pytest.mark.parametrize(
    ("reference_count", "production_count", "column_count", "expected"),
    [
        (6, 6, 1, True),
        (5, 5, 1, False),
        (50, 2, 1, False),
        (50, 0, 1, False),
        (0, 0, 1, False),
        (9, 9, 0, False),
    ],
)
def test_is_trainable(generator, reference_count, production_count, column_count, expected):
    sides = (generator.normal(size=(count, column_count)) for count in (reference_count, production_count))
    assert build_dataset(*sides).is_trainable == expected


def test_import_loads_no_slow_library():
    code = (
        "import sys, driftline.statistics.classifier; print({'pandas', 'scipy', 'sklearn'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
