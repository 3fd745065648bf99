"""Health and checks: what alerts, what cannot, and what an all-clear leaves out."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from daily_logs import (
    REFERENCE,
    ROLLING,
    TIMED,
    change_days,
    erase_values,
    fill_placeholder,
    list_alert_days,
    make_log,
    read_health,
    read_rows,
    run_after,
    scale_values,
)
from feeds import get_day

from driftline.findings.alerts import parse_alert
from driftline.health.verdicts import apply_staleness
from driftline.messages.alerts import render_alert

LOG = make_log(1, 30)
VERSIONS = {"version_column": "version"}
ROLLOUT = pd.concat([make_log(1, 26, version="v1"), make_log(27, 30, version="v2")])


def add_canary(row_count, **changes):
    canary = change_days(make_log(25, 30, row_count, version="v2"), 25, 30, **changes)
    return pd.concat([make_log(1, 30, version="v1"), canary])


def make_daily_totals(last_value):
    totals = make_log(-70, 30, 1)[["day", "x"]].assign(x=lambda rows: 1000 + 20 * rows["x"])
    return change_days(totals, 30, 30, x=lambda values: values * 0 + last_value)


def add_wandering_level(log):
    """Give `y` a level that is far from that of every other day."""
    return log.assign(y=log["y"] + 100 * ((log["day"] - get_day(0)).dt.days * 37 % 101))


WEEKDAYS = make_log(-30, 30).query("day.dt.day_of_week < 5")
EIGHT_WEEKS = TIMED | {"reference": {"previous": "8 weeks"}}
# Production, and the settings.
MONITORS = {
    "healthy": (LOG, TIMED | {"adversarial": True}),
    "rollout": (ROLLOUT, ROLLING | VERSIONS),
    "overlapping_rollout": (ROLLOUT, ROLLING | VERSIONS | {"window": "7 days", "adversarial": True}),
    "scaled_rollout": (change_days(ROLLOUT, 27, 30, x=scale_values), ROLLING | VERSIONS),
    "rollout_in_fault": (change_days(ROLLOUT, 12, 30, x=fill_placeholder), ROLLING | VERSIONS),
    "scaled_canary": (add_canary(40, x=scale_values), TIMED | VERSIONS),
    "canary": (add_canary(40), TIMED | VERSIONS),
    "tiny_canary": (add_canary(5), TIMED | VERSIONS),
    "silent_for_a_day": (make_log(9, 29), TIMED | {"window": "7 days"}),
    "silent_for_two_days": (make_log(8, 28), TIMED | {"window": "7 days"}),
    "weekend": (WEEKDAYS, TIMED),
    "late_column": (
        change_days(change_days(make_log(-10, 30), -10, -1, y=erase_values), 30, 30, y=lambda y: y + 1000),
        ROLLING | {"start": "2024-02-19"},
    ),
    "placeholder": (change_days(LOG, 12, 30, x=fill_placeholder), ROLLING),
    "null": (change_days(LOG, 12, 30, x=erase_values), ROLLING),
    "recovered": (change_days(LOG, 10, 27, x=erase_values), ROLLING),
    "returns_scaled": (
        change_days(change_days(LOG, 10, 27, x=erase_values), 28, 30, x=scale_values),
        ROLLING,
    ),
    "accepted_null": (
        change_days(LOG, 12, 30, x=lambda x: x.where(x > 0)),
        ROLLING | {"accepted": [{"feature": "x", "kinds": ["missing_values", "drift"], "reason": "Known."}]},
    ),
    "new_level": (change_days(LOG, 12, 30, x=scale_values), ROLLING),
    "never_served": (LOG.drop(columns="x"), TIMED),
    "one_row": (make_daily_totals(100), EIGHT_WEEKS),
    "one_row_min_rows": (make_daily_totals(100), EIGHT_WEEKS | {"min_rows": 1}),
    "one_ordinary_row": (make_daily_totals(1010), EIGHT_WEEKS | {"min_rows": 1}),
    "short_history": (make_log(27, 30), ROLLING),
    # Its last day is a Saturday.
    "earlier_incident": (change_days(WEEKDAYS, 29, 29, x=scale_values), TIMED),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    pairs = {name: (REFERENCE, *entry) for name, entry in MONITORS.items()}
    pairs["wandering"] = (*map(add_wandering_level, (REFERENCE, LOG)), TIMED | {"adversarial": True})
    run_after(shared_project, shared_project.load_monitors(pairs), 30)
    return shared_project


def read_newest_checks(project, monitor):
    checks = read_rows(project, "checks", monitor).fillna({"feature": ""})
    return checks[checks["window_end"] == get_day(31)].set_index(["feature", "check_name"])


@pytest.mark.parametrize(
    ("monitor", "health", "alert_days"),
    [
        ("healthy", "ok", []),
        ("rollout", "ok", []),
        ("overlapping_rollout", "ok", []),
        ("scaled_rollout", "alert", range(27, 31)),
        ("rollout_in_fault", "alert", range(12, 31)),
        ("scaled_canary", "alert", range(25, 31)),
        ("canary", "unchecked", []),
        ("tiny_canary", "ok", []),
        ("silent_for_a_day", "ok", []),
        ("silent_for_two_days", "alert", [30]),
        ("weekend", "ok", []),
        ("late_column", "alert", [30]),
        ("placeholder", "alert", range(12, 31)),
        ("null", "alert", range(12, 31)),
        ("recovered", "ok", range(10, 28)),
        ("returns_scaled", "alert", range(10, 31)),
        ("accepted_null", "ok", []),
        ("new_level", "ok", range(12, 19)),
        ("never_served", "alert", range(1, 31)),
        ("one_row", "alert", [30]),
        ("one_row_min_rows", "alert", [30]),
        ("one_ordinary_row", "ok", []),
        ("short_history", "unchecked", []),
        ("earlier_incident", "alert", [29]),
    ],
)
def test_health_and_alerting_days(reports, monitor, health, alert_days):
    latest = read_health(reports, monitor)
    assert (latest["health"], list_alert_days(reports, monitor)) == (health, list(alert_days))
    assert (latest["alert"] is True or latest["alert"] is np.True_) == (health == "alert")
    incidents = read_rows(reports, "incidents", monitor)
    assert latest["open_incident_count"] == (incidents["status"] == "open").sum() == (health == "alert")


@pytest.mark.parametrize(
    ("monitor", "resolution"),
    [("recovered", "passed"), ("new_level", "new_level"), ("accepted_null", "new_level")],
)
def test_only_recovery_resolves_as_passed(reports, monitor, resolution):
    assert read_rows(reports, "incidents", monitor)["resolution"].tolist() == [resolution]


def test_a_version_inherits_the_open_incident(reports):
    [incident] = read_rows(reports, "incidents", "rollout_in_fault").to_dict("records")
    assert (incident["started_at"], json.loads(incident["affected_monitors"])) == (
        get_day(12),
        ["rollout_in_fault/v2"],
    )
    assert read_health(reports, "rollout_in_fault/v2")["health"] == "alert"


def test_a_new_version_is_compared_with_all_preceding_rows_and_counts_only_its_own(reports):
    summary = read_rows(reports, "summary", "overlapping_rollout").query("model_version == 'v2'")
    assert summary["production_rows"].tolist() == [200, 400, 600, 800]
    assert summary["reference_rows"].tolist() == [1400] * 4 and summary["adversarial_auc"].notna().all()


def test_a_column_that_production_never_had_says_how_to_exclude_it(reports):
    assert "`exclude`" in read_rows(reports, "incidents", "never_served")["recommendation"].item()


def test_a_check_that_cannot_fail_does_not_pass(reports):
    checks = read_newest_checks(reports, "one_ordinary_row")
    assert checks.loc[("x", "drift"), ["outcome", "reason_code"]].tolist() == ["not_checked", "too_few_rows"]
    assert checks.loc[("x", "values"), ["outcome", "detectable_effect"]].tolist() == ["passed", 1]
    assert "x (there are too few rows" in read_health(reports, "one_ordinary_row")["not_checked"]
    checks = read_newest_checks(reports, "wandering")
    for key in [("y", "drift"), ("", "adversarial")]:
        assert checks.loc[key, ["outcome", "reason_code"]].tolist() == [
            "not_checked",
            "baseline_too_variable",
        ]


def test_an_all_clear_names_the_version_that_it_leaves_out(reports):
    assert "tiny_canary/v2" in read_health(reports, "tiny_canary")["not_checked"]
    assert "canary/v2" in read_health(reports, "canary")["health_reason"]
    assert pd.isna(read_health(reports, "healthy")["not_checked"])


def test_every_alert_has_a_failed_check_and_renders_from_its_details(reports):
    alerts, checks = reports.read_report("drift_alerts"), reports.read_report("drift_checks")
    key = ["monitor", "window_end", "feature"]
    pd.testing.assert_frame_equal(
        alerts[key].drop_duplicates(ignore_index=True),
        checks.query("outcome == 'alerted'")[key].drop_duplicates(ignore_index=True),
    )
    assert [render_alert(parse_alert(text)).message for text in alerts["details"]] == alerts[
        "message"
    ].tolist()
    passed = checks.query("outcome == 'passed' and check_name not in ('schema', 'row_count')")
    assert passed["detectable_effect"].between(0, 1, inclusive="right").all()


def test_an_effect_alerts_once_it_exceeds_the_detectable_one(project):
    run_after(project, project.load_monitors({"m": (REFERENCE, make_log(30, 30, 2000), TIMED)}), 30)
    effect = read_newest_checks(project, "m").loc[("x", "missing_values"), "detectable_effect"]
    log = make_log(30, 30, 2000)
    pairs = {
        name: (REFERENCE, log.assign(x=log["x"].where(log.index >= factor * effect * 2000)), TIMED)
        for name, factor in {"below": 0.9, "above": 1.1}.items()
    }
    run_after(project, project.load_monitors(pairs), 30)
    assert [read_health(project, name)["health"] for name in pairs] == ["ok", "alert"]


def test_a_column_that_leaves_during_a_rollout_is_one_incident(project):
    log = pd.concat([make_log(1, 11, version="v1"), make_log(11, 13, version="v2")])
    monitors = project.load_monitors(
        {"fixed": (REFERENCE, log, TIMED), "rolling": (REFERENCE, log, ROLLING)}, **VERSIONS
    )
    run_after(project, monitors, 9)
    project.load(fixed_p=log.drop(columns="x"), rolling_p=log.drop(columns="x"))
    for day in (10, 11, 13):
        run_after(project, monitors, day)
        for name, kind in (("fixed", "missing_column"), ("rolling", "not_checked")):
            incidents = read_rows(project, "incidents", name)
            assert incidents[["feature", "kind", "status"]].to_numpy().tolist() == [["x", kind, "open"]]
    assert read_health(project, "fixed/v2")["health"] == "alert"


@pytest.mark.parametrize("is_purged", [False, True])
@pytest.mark.ci
def test_a_fault_stays_open_in_daily_runs_until_it_ends(project, is_purged):
    logs = {
        name: change_days(make_log(1, 33), 10, 30, x=fault)
        for name, fault in [("a", erase_values), ("b", fill_placeholder)]
    }
    pairs = {name: (REFERENCE, log) for name, log in logs.items()}
    monitors = project.load_monitors(pairs, **ROLLING, lookback="2 days")
    for day in (11, 18, 29, 30, 33):
        if is_purged and day > 18:
            project.load(**{f"{name}_p": log[log["day"] > get_day(14)] for name, log in logs.items()})
        run_after(project, monitors, day)
        assert [read_health(project, name)["health"] for name in logs] == ["alert" if day <= 30 else "ok"] * 2
    assert [read_rows(project, "incidents", name)["resolution"].tolist() for name in logs] == [["passed"]] * 2


def test_a_renamed_monitor_is_retired_until_it_returns(project):
    monitor = project.load_monitors({"m": (REFERENCE, change_days(LOG, 30, 30, x=scale_values), TIMED)})["m"]
    for name, other in (("old", None), ("new", "old"), ("old", "new")):
        run_after(project, {name: monitor}, 30)
        assert read_health(project, name)["health"] == "alert"
        assert set(project.read_report("drift_latest_alerts")["monitor"]) == {name}
        if other:
            assert read_health(project, other)[["status", "health", "alert"]].tolist() == [
                "retired",
                "retired",
                False,
            ]


def test_excluding_a_faulty_feature_retires_its_incident(project):
    monitors = project.load_monitors({"m": (REFERENCE, change_days(LOG, 28, 30, x=scale_values), TIMED)})
    run_after(project, monitors, 29)
    run_after(project, {"m": monitors["m"] | {"exclude": ["x"]}}, 30)
    assert read_rows(project, "incidents", "m")["resolution"].tolist() == ["retired"]


def test_a_row_reads_as_unchecked_once_it_is_stale(project):
    project.run(project.load_monitors({"m": (REFERENCE, LOG, {"adversarial": False})}), as_of=None)
    [row] = project.connection.sql("from main_drift.drift_latest").to_arrow_table().to_pylist()
    start = row["computed_at"]
    assert [apply_staleness(row, start + timedelta(days))["health"] for days in (1.9, 2.1)] == [
        "ok",
        "unchecked",
    ]
