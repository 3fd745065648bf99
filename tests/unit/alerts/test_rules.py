"""What each rule measures on cell counts."""

import numpy as np
import pytest

from driftline.alerts.drivers import Driver, diagnose_driver
from driftline.alerts.effects import CellCounts
from driftline.alerts.rules import RULES

VALUES = np.array([-1, 10, 15, 20, 22, 99], float)
REFERENCE = np.array([0, 500, 0, 500, 0, 0], float)
# For each kind: a window's counts, and the size of its effect.
WINDOWS = {
    "repeated_value": ([0, 90, 0, 10, 0, 0], 0.4),
    "out_of_range": ([10, 30, 0, 30, 20, 10], 0.2 - 2 / 1000),
    "new_values": ([0, 35, 30, 35, 0, 0], 0.3),
    "new_categories": ([5, 40, 5, 50, 0, 0], 0.1),
    "category_share": ([0, 90, 0, 10, 0, 0], 0.4),
    "vanished_categories": ([0, 100, 0, 0, 0, 0], 0.5),
}


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule.measure], ids=lambda rule: rule.kind)
def test_a_rule_measures_its_fault_and_nothing_in_a_healthy_window(rule):
    window, expected = WINDOWS[rule.kind]
    sizes = [
        rule.measure(CellCounts(np.array(counts, float), REFERENCE, VALUES)).size
        for counts in (window, REFERENCE)
    ]
    assert sizes == pytest.approx([expected, 0])


@pytest.mark.parametrize(
    ("driver", "has_data_fault", "cause", "has_advice"),
    [
        (Driver(0, 0.5, 0.4, None, "missing_values"), True, "data_fault", True),
        (Driver(0.3, 0.8, 0.49, None, None), False, None, False),
        (Driver(0.3, 0.8, 0.7, "calendar", None, True), False, "calendar", False),
        (Driver(0.3, 0.5, 0.7, None, None, True), False, "interaction", True),
        (Driver(0.3, 0.5, 0.7, None, None, True), True, None, False),
        (Driver(0, 0.5, 0.4, None, "drift"), False, "population_change", True),
        (Driver(0.3, 0.8, 0.7, None, None), False, "population_change", False),
    ],
)
def test_the_cause_of_a_driver(driver, has_data_fault, cause, has_advice):
    actual, recommendation = diagnose_driver(driver, has_data_fault)
    assert (actual, recommendation is not None) == (cause, has_advice)
