"""Stage 2: the windows of a history, and the ordinary level that follows from them."""

import numpy as np
import pytest
from scipy import stats

from driftline.alerts.baseline import Baseline
from driftline.alerts.clusters import Clusters
from driftline.alerts.history import History

DAY = 86_400


def make_history(count, step=DAY, length=DAY, **fields):
    return History(np.arange(count) * float(step), length, **{"is_quiet": np.ones(count, bool)} | fields)


@pytest.mark.parametrize(("step", "odd_count"), [(7 * DAY, 1), (DAY, 6)], ids=["separate", "overlapping"])
def test_one_odd_window_does_not_raise_the_level(step, odd_count):
    history = make_history(56 * DAY // step, step, 7 * DAY)
    sizes = np.full(len(history.starts), 0.1)
    expected = history.compute_level(sizes)
    sizes[2 : 2 + odd_count] = 0.9
    assert history.compute_level(sizes) == expected
    sizes[-odd_count - 1 :] = 0.9
    assert history.compute_level(sizes) > 0.9


def test_windows_that_alerted_raise_the_level_only_as_a_majority():
    def compute_level(alerting_count):
        is_quiet = np.arange(20) >= alerting_count
        history = make_history(20, is_quiet=is_quiet, source="production", radius=8 * DAY)
        return history.compute_level(np.where(is_quiet, 0.1, 0.9))

    assert compute_level(9) < 0.3 < 0.9 < compute_level(11)


def test_a_window_of_production_is_measured_against_those_before_it_where_it_has_enough():
    history = make_history(10, source="production", radius=3 * DAY)
    neighbours = [np.flatnonzero(row).tolist() for row in history.neighbour_mask]
    assert (neighbours[0], neighbours[3], neighbours[9]) == ([1, 2, 3], [0, 1, 2], [6, 7, 8])


def test_overlap_includes_every_window_that_shares_time_with_a_period():
    history = make_history(6, length=2 * DAY)
    assert np.flatnonzero(history.get_overlap_mask(np.array([[2 * DAY, 3 * DAY]]))).tolist() == [1, 2]


def test_a_baseline_measures_the_distance_that_scipy_does():
    samples = np.random.default_rng(0).integers(0, 20, (9, 300))
    counts = np.array([np.bincount(each, minlength=20) for each in samples], float)
    baseline = Baseline(make_history(8), counts[:8], counts[:8].sum(axis=0), True)
    expected = [stats.ks_2samp(samples[8], each).statistic for each in samples[:8]]
    assert baseline.measure_distances(counts[8]) == pytest.approx(expected)


@pytest.mark.parametrize("is_ordered", [True, False])
def test_sampling_error_of_the_history_does_not_limit_a_large_window(is_ordered):
    rng = np.random.default_rng(1)

    def fit_baseline(concentration):
        counts = rng.multinomial(500, rng.dirichlet([concentration] * 10, 100)).astype(float)
        return Baseline(make_history(100), counts, counts.sum(axis=0), is_ordered)

    steady, volatile = fit_baseline(1e6), fit_baseline(3)
    assert steady.excess_variation == 0 < volatile.excess_variation
    assert steady.compute_distance_level(1e6) < steady.compute_distance_level(500) / 2
    assert volatile.compute_distance_level(1e6) > 0.9 * volatile.compute_distance_level(500)


@pytest.mark.parametrize("is_ordered", [True, False])
def test_copies_of_a_row_count_as_one_and_independent_rows_count_fully(is_ordered):
    rng = np.random.default_rng(2)
    clusters = Clusters.from_keys(np.arange(500.0).repeat(4), 2000)
    copies, independent = rng.integers(9, size=500).repeat(4), rng.integers(9, size=2000)
    effects = [
        clusters.compute_design_effect(clusters.measure_agreement(each.astype(float), is_ordered))
        for each in (copies, independent)
    ]
    assert effects == pytest.approx([4, 1])


def test_a_sample_shows_the_size_of_the_whole_table_s_clusters():
    keys = np.random.default_rng(3).permutation(np.arange(5000.0).repeat(10))
    assert Clusters.from_keys(keys[:5000], len(keys)).mean_size == pytest.approx(10, rel=0.1)
