"""The recommendation of each alert on the data fits a monitor with or without a model."""

import re

import pytest

from driftline.alerts.drivers import Driver, diagnose_driver
from driftline.findings import details
from driftline.findings.alerts import Alert
from driftline.messages import notes
from driftline.messages.alerts import SHARE_TEMPLATES, render_alert

HALVED = details.DistributionShift("window", 0.6, 0.1, details.Change("median", 100, 50))
RECODED = details.DistributionShift("window", 0.6, 0.1, details.Change("category_share", 0.1, 0.7, "a"))
DATA_ALERTS = [
    *(Alert(kind, "warning", details.ShareChange(0.5, 0), "price") for kind in SHARE_TEMPLATES),
    Alert("drift", "warning", HALVED, "price"),
    Alert("drift", "warning", RECODED, "region"),
    Alert("type_change", "warning", details.TypeChange("integer", "text"), "price"),
    Alert("adversarial", "warning", details.AdversarialShift(0.9, ("price",))),
    Alert("not_checked", "warning", details.UnreferencedVersion(100)),
]


@pytest.mark.parametrize("alert", DATA_ALERTS, ids=lambda alert: alert.kind)
def test_an_alert_on_the_data_does_not_assume_a_model(alert):
    assert not re.search("train|model", render_alert(alert).recommendation, re.IGNORECASE)


@pytest.mark.parametrize("cause", notes.RECOMMENDATIONS)
def test_the_advice_on_a_driver_does_not_assume_a_model(cause):
    assert not re.search("retrain|reweight|the model", notes.RECOMMENDATIONS[cause], re.IGNORECASE)


@pytest.mark.parametrize("shift", [HALVED, HALVED.mask_values()], ids=["shown", "masked"])
def test_a_halved_feature_is_first_a_question_about_its_unit_and_the_pipeline(shift):
    _, driver_advice = diagnose_driver(Driver(0.3, 0.9, 0.8, None, "drift"), has_data_fault=False)
    for advice in (render_alert(Alert("drift", "critical", shift, "price")).recommendation, driver_advice):
        assert re.match(r"Check its unit[^.]* the pipeline", advice)


def test_a_shifted_category_is_a_question_about_its_coding():
    advice = render_alert(Alert("drift", "warning", RECODED, "region")).recommendation
    assert advice.startswith("Check its coding")
