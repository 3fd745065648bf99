"""The hysteresis of a model's metrics, by simulation. Harms are in standard deviations."""

import numpy as np

from driftline.performance.metric_recovery import has_recovered

THRESHOLD = 3


def count_held_windows(harms, earlier_harms):
    earlier = list(earlier_harms)
    for harm in harms:
        if harm <= THRESHOLD and has_recovered(harm, earlier, THRESHOLD, floor=0):
            break
        earlier.append(harm)
    return len(earlier) - len(earlier_harms)


def simulate_held_windows(level, earlier_harms):
    series = np.random.default_rng(0).normal(level, 1, (1000, 7))
    return np.array([count_held_windows(harms, earlier_harms) for harms in series])


def test_a_lasting_harm_at_the_threshold_is_held():
    assert (simulate_held_windows(THRESHOLD, [3.5]) == 7).mean() > 0.85


def test_a_small_harm_ends_within_two_windows_of_its_recovery():
    assert (simulate_held_windows(0, [3.5, 3, 3.2]) <= 1).mean() > 0.75


def test_a_gross_harm_ends_in_the_first_window_of_its_recovery():
    assert (simulate_held_windows(0, [30, 31]) == 0).mean() > 0.99


def test_a_metric_that_is_as_good_as_the_reference_has_recovered():
    assert [has_recovered(harm, [2.5, 3], THRESHOLD, floor=0) for harm in (0, 0.5)] == [True, False]


def test_a_harm_under_the_floor_is_not_held():
    assert [has_recovered(2.5, [2.5], THRESHOLD, floor) for floor in (2, 3)] == [False, True]


def test_windows_that_share_rows_count_as_one():
    harms = [3.5, 3.5, 3.5, 3.5, 1, 1]
    assert [has_recovered(1, harms, THRESHOLD, 0, count) for count in (1, 2)] == [True, False]
