"""A comparison has one health, which covers all of its windows."""

import json

import numpy as np
import pandas as pd
import pytest

import driftline
from driftline.cli.main import main

WEEKLY = {"time_column": "ts", "window": "7 days", "adversarial": False}


def draw_log(seed, start, day_count):
    generator = np.random.default_rng(seed)
    days = pd.date_range(start, periods=day_count).repeat(200)
    x, z, error = generator.normal(size=(3, len(days)))
    return pd.DataFrame({"ts": days, "x": x, "z": z, "prediction": x, "target": x + error})


REFERENCE, PRODUCTION = draw_log(1, "2024-01-08", 56), draw_log(2, "2024-03-04", 42)
WEEK_NUMBERS = (PRODUCTION["ts"] - PRODUCTION["ts"].min()).dt.days // 7 + 1
FEATURES = {"features": ["x", "z"], "adversarial": False}


def test_a_passing_comparison_says_what_it_leaves_out():
    report = driftline.assert_no_drift(REFERENCE, PRODUCTION, adversarial=False)
    assert report.health == json.loads(report.to_json())["health"] == "ok"
    assert report.checks.query("outcome == 'not_checked'")["feature"].tolist() == ["ts"]
    assert "Not checked: ts" in report.verdict


@pytest.mark.parametrize(
    ("production", "message"),
    [(PRODUCTION.eval("z = z + 1"), "needs a look: 1 incident, on z"), (PRODUCTION[:20], "is unchecked")],
)
def test_assert_no_drift_fails_on_an_alert_or_without_a_verdict(production, message):
    with pytest.raises(AssertionError, match=message):
        driftline.assert_no_drift(REFERENCE, production, **FEATURES)


def test_accepted_drift_passes_as_accepted():
    accepted = [{"feature": "z", "reason": "A sale."}]
    report = driftline.assert_no_drift(REFERENCE, PRODUCTION.eval("z = z + 1"), accepted=accepted, **FEATURES)
    assert (report.health, report.has_alert) == ("accepted", False)


def test_a_gross_fault_in_a_sample_under_min_rows_exits_with_1(tmp_path):
    paths = [str(tmp_path / name) for name in ("reference.parquet", "production.parquet")]
    REFERENCE.to_parquet(paths[0])
    PRODUCTION[:40].eval("z = z * 1000").to_parquet(paths[1])
    assert main(["compare", *paths, "--features", "x,z", "--no-adversarial", "--fail-on-alert"]) == 1


def test_the_time_after_the_last_row_is_no_outage():
    production = draw_log(2, "2024-03-01", 57)
    report = driftline.compare(
        REFERENCE, production, time_column="ts", window="1 month", start="2024-03-01", **FEATURES
    )
    assert report.summary["window_end"].max() == pd.Timestamp("2024-05-01")
    assert report.health == "ok"


def test_a_version_without_a_verdict_leaves_the_comparison_unchecked():
    production = PRODUCTION[:400].assign(model=["v1"] * 360 + ["v2"] * 40)
    reference = REFERENCE.assign(model=["v1", "v2"] * (len(REFERENCE) // 2))
    report = driftline.compare(reference, production, version_column="model", **FEATURES)
    assert report.health == "unchecked" and "production/v2" in report.verdict


def test_a_worse_model_leads_although_earlier_drift_was_harmless_and_the_last_window_passes():
    error = (PRODUCTION["target"] - PRODUCTION["prediction"]) * np.where(WEEK_NUMBERS.isin([4, 5]), 7, 1)
    production = PRODUCTION.assign(z=PRODUCTION["z"] + (WEEK_NUMBERS == 2), target=PRODUCTION["x"] + error)
    report = driftline.compare(
        REFERENCE, production, prediction_column="prediction", target_column="target", **WEEKLY
    )
    assert report.health == "alert" and report.latest["health"].tolist() == ["ok"]
    assert [row["model_status"] for row in json.loads(report.to_json())["monitors"]] == ["worse"]
    first_incident = str(report).split("\n\n")[1]
    assert first_incident.startswith("Critical: The model performs worse")
    assert "Does it hurt the model? Yes" in str(report)
