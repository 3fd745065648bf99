"""Stage 4: which earlier windows excuse a window that differs from the reference."""

import numpy as np
import pytest

from driftline.alerts import suppressors
from driftline.alerts.baseline import Baseline
from driftline.alerts.history import History

DAY = 86_400
USUAL, UNUSUAL = [900.0, 100.0], [100.0, 900.0]


def is_excused(suppressor, day_count, unusual_ages, is_rolling=True, did_alert=False):
    """The window is unusual, and so are the earlier ones that are `unusual_ages` days older."""
    ages = np.arange(day_count, 0, -1)
    is_unusual = np.isin(ages, unusual_ages)
    history = History(-ages * float(DAY), DAY, ~(is_unusual & did_alert), "production", 21 * DAY)
    # The reference has as much of the unusual value as a weekly cycle would give it.
    baseline = Baseline(history, np.where(is_unusual[:, None], UNUSUAL, USUAL), np.array([81, 19.0]), False)
    candidate = suppressors.Candidate(
        baseline, np.array(UNUSUAL), 0, history.is_quiet & (ages <= 21) if is_rolling else None
    )
    return suppressors.find_best_match(candidate, [suppressor]).distance < 0.1


@pytest.mark.parametrize(
    ("unusual_ages", "did_alert", "expected"),
    [([5], False, False), ([5, 11], False, True), ([5, 11], True, False), ([30, 41], False, False)],
    ids=["one window", "two windows", "two that alerted", "two before the baseline"],
)
def test_similar_windows(unusual_ages, did_alert, expected):
    assert is_excused(suppressors.match_similar_windows, 50, unusual_ages, did_alert=did_alert) == expected


@pytest.mark.parametrize("suppressor", suppressors.SUPPRESSORS)
def test_a_lasting_change_from_a_fixed_reference_does_not_excuse_itself(suppressor):
    assert not is_excused(suppressor, 400, range(401), is_rolling=False)


@pytest.mark.parametrize(("unusual_ages", "expected"), [([7], False), ([7, 14], True), (range(15), False)])
def test_a_cycle_needs_two_repeats_and_usual_windows_between_them(unusual_ages, expected):
    assert is_excused(suppressors.match_cycle, 30, unusual_ages, did_alert=True) == expected


@pytest.mark.parametrize("is_rolling", [True, False])
@pytest.mark.parametrize(
    ("unusual_ages", "expected"), [([355], False), ([355, 372], True), ([300, 310], False)]
)
def test_a_season_needs_two_windows_near_the_date(unusual_ages, expected, is_rolling):
    assert is_excused(suppressors.match_season, 400, unusual_ages, is_rolling, True) == expected


@pytest.mark.parametrize(("age", "expected"), [(364, True), (365, True), (360, False)])
def test_one_window_excuses_only_its_anniversary(age, expected):
    assert is_excused(suppressors.match_anniversary, 400, [age], did_alert=True) == expected
