"""The exported trees, evaluated by their documented rule."""

import math

import numpy as np
import pytest

from driftline.statistics.classifier import ClassifierDataset
from driftline.statistics.density_ratio import estimate_density_ratios
from driftline.statistics.ratio_trees import Leaf, fit_ratio_forest

ROWS_PER_SIDE = 1500
KEY_CODES = np.arange(2.0 * ROWS_PER_SIDE)


def evaluate_node(node, row):
    while not isinstance(node, Leaf):
        value = row[node.feature_index]
        is_matched = (
            (math.isnan(value) and node.matches_missing)
            or (node.threshold is not None and value <= node.threshold)
            or value in node.categories
        )
        node = node.matched if is_matched else node.unmatched
    return node.value


def compute_ratio(forest, row, key_code):
    ensemble = forest.ensembles[int(key_code) % len(forest.ensembles)]
    log_ratio = ensemble.intercept + forest.slope * sum(evaluate_node(tree, row) for tree in ensemble.trees)
    return math.exp(min(math.log(forest.max_weight), log_ratio))


def sample_side(generator, shift):
    """Return a number, a category with rare values, and an integer, each with missing and infinite values."""
    rows = np.column_stack(
        [
            generator.normal(shift, 1, ROWS_PER_SIDE),
            generator.geometric(0.2 + shift / 10, ROWS_PER_SIDE),
            generator.poisson(2 + shift, ROWS_PER_SIDE),
        ]
    )
    rows[generator.random(rows.shape) < 0.03 * shift + 0.01] = np.inf
    rows[generator.random(rows.shape) < 0.2 * shift + 0.05] = np.nan
    return rows


@pytest.fixture(scope="module")
def dataset():
    generator = np.random.default_rng(0)
    sides = (sample_side(generator, shift) for shift in (0, 1))
    return ClassifierDataset.from_sides(*sides, np.array([False, True, False]))


def test_trees_reproduce_the_out_of_fold_ratios(dataset):
    key_codes = dataset.folds.astype(float)
    forest = fit_ratio_forest(dataset, key_codes)
    ratios = np.concatenate(estimate_density_ratios(dataset))
    actual = [compute_ratio(forest, *pair) for pair in zip(dataset.values.tolist(), key_codes, strict=True)]
    assert ratios.std() > 1
    assert actual == pytest.approx(np.minimum(ratios, forest.max_weight))


def test_reference_rows_without_a_key_are_held_out_of_the_first_ensemble(dataset):
    is_keyless = ~dataset.is_production & (KEY_CODES % 3 == 0)
    forest = fit_ratio_forest(dataset, np.where(is_keyless, np.nan, KEY_CODES))
    assert forest == fit_ratio_forest(dataset, KEY_CODES)


def test_production_needs_no_keys(dataset):
    assert fit_ratio_forest(dataset, np.where(dataset.is_production, np.nan, KEY_CODES)).slope > 0


def test_no_forest_if_all_rows_have_one_key(dataset):
    assert fit_ratio_forest(dataset, np.ones(len(KEY_CODES))) is None


@pytest.mark.parametrize("has_distinct_keys", [True, False])
def test_duplicated_rows_without_a_shift_get_unit_weights(has_distinct_keys):
    reference, production = np.random.default_rng(0).normal(size=(2, 300, 3)).repeat(5, axis=1)
    dataset = ClassifierDataset.from_sides(reference, production, np.zeros(3, bool))
    forest = fit_ratio_forest(dataset, KEY_CODES if has_distinct_keys else KEY_CODES // 5)
    assert {compute_ratio(forest, row, key_code) for key_code, row in enumerate(reference.tolist())} == {1}
