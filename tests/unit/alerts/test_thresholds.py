"""Stages 3 and 5: when a share alerts, which rule names the fault, and how severe it is."""

import pytest

from driftline.alerts import rules
from driftline.alerts.diagnosis import Finding, diagnose_fault
from driftline.alerts.effects import Effect
from driftline.alerts.thresholds import Thresholds, Variation, scale_level
from driftline.findings.alerts import Alert, Details

DAY = 86_400


def is_alert(effect, row_count=50_000, level=0, rule=rules.CATEGORY_SHARE, **terms):
    thresholds = Thresholds(**{"test_count": 10, "min_effects": {}, "open_kinds": frozenset()} | terms)
    threshold = thresholds.compute_threshold(rule, effect, Variation(level, True))
    ratio = thresholds.measure_chance_ratio(rule, effect, row_count, row_count)
    return bool(ratio) and thresholds.is_exceeded(rule, effect, threshold)


def test_an_effect_must_exceed_its_floor_and_chance_and_its_ordinary_level():
    effect = Effect(0.08, 0.02)
    assert is_alert(effect)
    assert not is_alert(effect, min_effects={"category_share": 0.1})
    assert not is_alert(effect, row_count=50)
    assert not is_alert(effect, level=0.05)


def test_only_a_class_alerts_under_the_floor():
    assert is_alert(Effect(0.008, 0.002, is_class=True)) and not is_alert(Effect(0.008, 0.002))


def test_an_open_alert_stays_below_the_threshold_that_opened_it():
    effect, floors = Effect(0.1, 0.02), {"category_share": 0.1}
    assert is_alert(effect, min_effects=floors, open_kinds={"category_share"})
    assert not is_alert(effect, min_effects=floors)


@pytest.mark.parametrize(("row_count", "level"), [(200, 0), (100_000, 0), (100_000, 0.04)])
def test_the_detectable_rise_is_the_smallest_that_alerts(row_count, level):
    thresholds, rule = Thresholds(10, {}, frozenset()), rules.MISSING_VALUES
    rise = thresholds.find_detectable_rise(rule, 0.01, row_count, row_count, Variation(level, True))
    verdicts = [
        is_alert(Effect(0.01 + rise * factor, 0.01), row_count, level, rule) for factor in (0.98, 1.02)
    ]
    assert verdicts == [False, True]


def test_the_threshold_grows_slowly_with_the_number_of_tests():
    one, ten, thousand = (scale_level(1, count) for count in (1, 10, 1000))
    assert one == ten < thousand < 1.5 * ten


def make_finding(kind, size, is_shift=False, **fields):
    return Finding(size, Alert(kind, "warning", Details(), "x", **fields), is_shift)


@pytest.mark.parametrize(
    ("finding", "day_count", "expected"),
    [
        (make_finding("missing_values", 0.3), 1, "critical"),
        (make_finding("missing_values", 0.1), 30, "warning"),
        (make_finding("drift", 0.6, True), 2, "warning"),
        (make_finding("drift", 0.6, True), 7, "critical"),
        (make_finding("drift", 0.6, True, is_marginal=True), 7, "warning"),
    ],
)
def test_a_shift_is_critical_once_it_lasts_and_a_data_fault_at_once(finding, day_count, expected):
    assert finding.grade_severity(day_count * DAY).alert.severity == expected


@pytest.mark.parametrize(
    ("size", "open_kinds", "expected"),
    [(0.45, [], "repeated_value"), (0.2, [], "drift"), (0.2, ["repeated_value"], "repeated_value")],
)
def test_the_most_specific_rule_that_explains_most_of_a_fault_names_it(size, open_kinds, expected):
    findings = [make_finding("repeated_value", size), make_finding("drift", 0.5)]
    assert [alert.kind for alert in diagnose_fault(findings, frozenset(open_kinds))] == [expected]
