"""The one answer to "is the model worse?", and the cause that an incident keeps."""

from dataclasses import replace
from datetime import datetime

import pytest

from driftline.findings.alerts import Alert, parse_alert, serialize_alert
from driftline.findings.health import ModelStatus
from driftline.findings.performance import Cause, Degradation, Diagnosis, keep_best_diagnosis
from driftline.health.model_status import IncidentRow, MetricRow, decide_model_status
from driftline.messages.alerts import render_alert

FIRST, SECOND, THIRD = (datetime(2024, 1, day) for day in (8, 15, 22))
DEGRADATION = Degradation("mae", "realized", 20, 10, Diagnosis(Cause.RELATION, 0.1), threshold=12)


def create_labelled(end, is_worse):
    return MetricRow(end, "mae", 10, 10, 20 if is_worse else 10, False, is_worse, is_worse, "realized", False)


def create_estimated(end, is_worse=None, is_extrapolated=False):
    estimate, evidence = (20, "estimated") if is_worse else (10, None)
    return MetricRow(end, "mae", 10, estimate, None, True, is_worse, is_worse, evidence, is_extrapolated)


def create_incident(end, details=DEGRADATION, segment=(None, None)):
    alert = Alert("performance", "warning", details, None, *segment)
    text = render_alert(alert).finding
    return IncidentRow("performance", None, segment[0], end, end, None, None, text, serialize_alert(alert))


def create_feature_incident(kind, end):
    return IncidentRow(kind, "x", None, end, THIRD, None, None, "", None)


@pytest.mark.parametrize("incidents", [[], [create_incident(SECOND)]])
def test_an_estimate_does_not_overrule_labels(incidents):
    rows = [create_labelled(FIRST, False), create_labelled(SECOND, True), create_estimated(THIRD)]
    verdict = decide_model_status(rows, incidents)
    assert (verdict.status, verdict.window_end) == (ModelStatus.WORSE, SECOND)


def test_an_incident_that_an_estimate_continues_keeps_its_labelled_evidence():
    incident = create_incident(THIRD, replace(DEGRADATION, evidence="estimated"))
    verdict = decide_model_status([create_labelled(SECOND, True), create_estimated(THIRD, True)], [incident])
    assert (verdict.status, verdict.window_end) == (ModelStatus.WORSE, SECOND)


def test_a_worse_segment_is_named():
    incident = create_incident(FIRST, segment=("shop", "a"))
    verdict = decide_model_status([create_labelled(FIRST, False)], [incident])
    assert verdict.status == ModelStatus.WORSE and "shop is a" in verdict.reason


@pytest.mark.parametrize(
    ("newest", "incidents", "expected"),
    [
        (create_labelled(THIRD, False), [create_feature_incident("missing_values", SECOND)], "not_worse"),
        (create_estimated(THIRD), [], "probably_not_worse"),
        (create_estimated(THIRD), [create_feature_incident("drift", SECOND)], "probably_not_worse"),
        (create_estimated(THIRD), [create_feature_incident("missing_values", FIRST)], "probably_not_worse"),
        (create_estimated(THIRD), [create_feature_incident("missing_values", SECOND)], "unknown"),
        (create_estimated(THIRD, is_extrapolated=True), [], "unknown"),
        (create_estimated(THIRD, True), [], "probably_worse"),
    ],
)
def test_an_estimate_counts_only_where_it_is_reliable(newest, incidents, expected):
    assert decide_model_status([create_labelled(FIRST, False), newest], incidents).status == expected


def test_an_earlier_window_is_judged_by_the_evidence_that_it_had():
    rows = [create_labelled(end, end == SECOND) for end in (FIRST, SECOND, THIRD)]
    incident = replace(create_incident(SECOND), resolved_at=THIRD, resolution="passed")
    statuses = [decide_model_status(rows, [incident], end).status for end in (FIRST, SECOND, THIRD, None)]
    assert statuses == ["not_worse", "worse", "not_worse", "not_worse"]


def test_a_monitor_without_metrics_is_unknown():
    assert decide_model_status([], []).status == ModelStatus.UNKNOWN


def test_an_unknown_cause_gives_way_to_one_that_labels_have_shown():
    unknown = replace(DEGRADATION, value=30, diagnosis=Diagnosis(Cause.UNKNOWN), label_coverage=0.91)
    kept = keep_best_diagnosis(unknown, [DEGRADATION, unknown])
    before, after = (render_alert(Alert("performance", "warning", each)).finding for each in (unknown, kept))
    assert "Cause unknown: labels cover 91% of this window." in before
    assert "MAE is 30" in after and "the features do not explain it" in after and "unknown" not in after


def test_a_newer_measured_cause_stays():
    newest = replace(DEGRADATION, diagnosis=Diagnosis(Cause.FEATURES, 0.9, ("x",)))
    assert keep_best_diagnosis(newest, [DEGRADATION]) == newest


def test_details_with_an_infinite_value_can_be_stored_and_rendered():
    alert = Alert("performance", "warning", replace(DEGRADATION, value=float("inf")))
    assert "too large" in render_alert(parse_alert(serialize_alert(alert))).finding
