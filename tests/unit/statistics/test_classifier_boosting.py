"""The boosted trees against scikit-learn's."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from driftline.statistics.boosting import LEAF_COUNT, MIN_LEAF_ROWS_RANGE, BoostedTrees


@pytest.mark.parametrize("seed", range(5))
def test_first_tree_partitions_rows_as_a_best_first_regression_tree(seed):
    generator = np.random.default_rng(seed)
    bins = generator.integers(16, size=(4, 2000), dtype=np.uint8)
    labels = generator.random(2000) < (bins[0] * bins[1] / 300 + bins[2] / 60)
    tree = DecisionTreeRegressor(max_leaf_nodes=LEAF_COUNT, min_samples_leaf=MIN_LEAF_ROWS_RANGE[1])
    expected_leaves = tree.fit(bins.T, labels).apply(bins.T)
    leaf_values = BoostedTrees.fit(bins, labels, 16).evaluate_trees(bins)[0]
    assert len(set(zip(expected_leaves, leaf_values, strict=True))) == len(set(leaf_values)) == LEAF_COUNT


def test_leaves_converge_to_the_log_odds():
    bins = np.repeat([[1, 2]], 1000, axis=1).astype(np.uint8)
    labels = np.arange(2000) % 10 < np.where(bins[0] == 1, 2, 8)
    scores = BoostedTrees.fit(bins, labels, 16).evaluate_trees(bins).sum(axis=0)
    assert scores[[0, -1]] == pytest.approx(np.log([0.25, 4]), abs=0.01)
