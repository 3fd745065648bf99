"""Rank correlations against scipy's."""

import numpy as np
import pytest
from scipy import stats

from driftline.statistics.correlations import correlate_columns

rng = np.random.default_rng(0)
VALUES = rng.normal(size=(500, 1)) + rng.normal(size=(500, 3))
VALUES[:, 1], VALUES[:, 2] = VALUES[:, 1].round(), VALUES[:, 2] < 1


def test_correlations_with_ties_match_scipy():
    assert correlate_columns(VALUES).values == pytest.approx(stats.spearmanr(VALUES).statistic)


def test_missing_values_leave_out_only_their_pairs():
    values = np.where(rng.random(VALUES.shape) < 0.3, np.nan, VALUES)
    expected = stats.spearmanr(values[:, 0], values[:, 1], nan_policy="omit").statistic
    assert correlate_columns(values).values[0, 1] == pytest.approx(expected, abs=0.01)


def test_a_nearly_constant_column_has_no_correlation():
    assert np.isnan(correlate_columns(np.column_stack([VALUES[:, 0], np.arange(500) < 3])).values[0, 1])
