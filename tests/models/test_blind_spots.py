"""Faults that no single distance shows, and changes that are one incident however many alerts they raise."""

import json

import numpy as np
import pandas as pd
import pytest
from daily_logs import TIMED, change_days, make_log
from feeds import get_day

rng = np.random.default_rng(28)
LAST_DAY = 120
ROLLING = TIMED | {"start": str(get_day(1))}


def make_flags(one_count):
    return pd.DataFrame({"fraud": np.arange(50_000) < one_count, "x": rng.normal(size=50_000)}).astype(
        {"fraud": int}
    )


def make_pair(correlation, row_count=3000):
    x, y = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], row_count).T
    return pd.DataFrame({"x": x, "y": y, "z": rng.normal(size=row_count)})


def make_prices(outlier_count=0, scaled_share=0):
    prices = rng.uniform(10, 100, 3000) * np.where(rng.random(3000) < scaled_share, 100, 1)
    return {"price": np.where(np.arange(3000) < outlier_count, 99_999, prices)}


def make_spike(spacing):
    """One row in 25 is at 0.5712, or a multiple of `spacing` above it."""
    rows = np.arange(3000)
    return {"x": np.where(rows % 25, rng.normal(size=3000), 0.5712 + spacing * rows)}


def count_days(log):
    return (log["day"] - get_day(0)).dt.days


def make_rolling_case(log, previous, **settings):
    return log, log, TIMED | {"reference": {"previous": previous}, "start": str(log["day"].min())} | settings


def make_seasonal(first_day, last_day):
    """Every December, `x` is higher by two standard deviations."""
    log = make_log(first_day, last_day, 60)
    return log.assign(x=log["x"] + 2 * (log["day"].dt.month == 12))


def make_weekly(first_day, last_day):
    """On Sundays, `x` is higher by two standard deviations."""
    log = make_log(first_day, last_day)
    return log.assign(x=log["x"] + 2 * (log["day"].dt.day_of_week == 6))


def make_shops(first_day, last_day):
    """The shares of `a` and `b` are steady, and those of `c` and `d` vary from day to day."""
    log = make_log(first_day, last_day, 2000)[["day"]]
    cuts = rng.uniform(0.3, 1, last_day - first_day + 1).repeat(2000)
    draws = rng.random(len(log))
    return log.assign(shop=np.select([draws < 0.2, draws < 0.3, draws < cuts], list("abc"), "d"))


def make_events(first_day, last_day):
    """Each event has six rows with one time and one `x`."""
    log = make_log(first_day, last_day, 15)
    return log.assign(day=log["day"] + pd.to_timedelta(rng.random(len(log)), "D")).loc[log.index.repeat(6)]


def list_comparisons():
    target = {"target_column": "fraud"}
    return {
        "more_fraud": (make_flags(100), make_flags(500)),
        "no_fraud": (make_flags(250), make_flags(0)),
        "more_fraud_labels": (make_flags(100), make_flags(500), target),
        "no_fraud_labels": (make_flags(250), make_flags(0), target),
        "outlier": (make_prices(outlier_count=1), make_prices(scaled_share=0.05)),
        "no_outlier": (make_prices(), make_prices(scaled_share=0.05)),
        "decorrelated": (make_pair(0.6), make_pair(0)),
        "equal_values": ({"x": rng.normal(size=3000)}, make_spike(0)),
        "close_values": ({"x": rng.normal(size=3000)}, make_spike(1e-12)),
        "correlated": (make_pair(0.6), make_pair(0.6)),
    }


def list_lasting_changes():
    """Each lasts until day 36, against a reference without times."""
    log, reference = make_log(1, 36, 800), make_log(-20, 0, 800, seed=1).drop(columns="day")
    days, settings = count_days(log), ROLLING | {"end": str(get_day(37))}

    def add_twin(rows, is_related=True):
        return rows.assign(y=rows["y"] / 2 + rows["x"] * is_related)

    def add_kind(rows, has_rare=True):
        return rows[rows.columns.drop(["x", "y"])].assign(
            kind=np.select([(rows["x"] > 1.75) & has_rare, rows["y"] > 0], ["rare", "a"], "b")
        )

    def add_gaps(rows, is_weekend):
        return rows.assign(x=rows["x"].mask(is_weekend & (rows["y"] > -0.25)))

    sides = {
        "early_decorrelation": (add_twin(reference), add_twin(log, days < 3)),
        "late_decorrelation": (add_twin(reference), add_twin(log, days < 11)),
        "lost_category": (add_kind(reference), add_kind(log, days < 11)),
        "untimed_ramp": (reference, log.assign(x=log["x"] + 0.025 * days)),
        "small_step": (reference, log.assign(x=log["x"] + 0.2 * (days > 10))),
        "weekly_corruption": (
            reference,
            log.assign(x=log["x"].mask((days % 7 == 1) & (log["y"] > 0), log["x"] * 100)),
        ),
        "weekend_gaps": (add_gaps(reference, reference.index % 7 < 2), add_gaps(log, days % 7 < 2)),
    }
    return {name: (*each, settings) for name, each in sides.items()}


def list_logs():
    log, reference = make_log(1, LAST_DAY, 300), make_log(-55, 0, 300, seed=1)
    days, shops = count_days(log), make_shops(-40, 12)
    odd_days = log.assign(x=log["x"] + 3 * days.isin([22, 32, 33, 34]))
    outages = log.assign(x=log["x"].mask(days.isin([10, 11, 20, 21, 35]) & (log.index % 2 == 0)))
    ignored = {"ignore_periods": [{"start": "2024-03-10", "end": "2024-03-21", "reason": "Two outages"}]}
    is_lost = (days >= 100) & (rng.random(len(log)) < 0.1)
    since = {"start": str(get_day(95))}
    swapped = change_days(shops, 10, 12, shop=lambda names: names.replace({"a": "b", "b": "a"}))
    return {
        "odd_day": make_rolling_case(odd_days, "4 weeks"),
        "ramp": make_rolling_case(log.assign(x=log["x"] + 2 * days / LAST_DAY), "7 days"),
        "steady": make_rolling_case(log, "7 days"),
        "first_december": make_rolling_case(
            make_seasonal(-200, -60), "4 weeks", start="2023-11-20", end="2023-12-20"
        ),
        "second_december": make_rolling_case(
            make_seasonal(-560, -60), "4 weeks", start="2023-11-20", end="2023-12-20"
        ),
        "swapped": (
            shops[count_days(shops) < 1],
            swapped[count_days(shops) >= 1],
            ROLLING | {"end": "2024-03-13"},
        ),
        "events": (make_events(-60, 0).drop(columns="day"), make_events(1, LAST_DAY), ROLLING),
        "sundays": (
            make_weekly(-55, 0).drop(columns="day"),
            make_weekly(1, 42),
            ROLLING | {"end": "2024-04-12"},
        ),
        "wrong_weekday": (
            make_weekly(-55, 0),
            change_days(make_weekly(1, 7), 5, 5, x=lambda x: x + 2),
            ROLLING | {"end": "2024-03-08"},
        ),
        **list_lasting_changes(),
        "outages": make_rolling_case(outages, "4 weeks", end="2024-04-10"),
        "ignored": make_rolling_case(outages, "4 weeks", end="2024-04-10", **ignored),
        "ignored_reference": (
            outages[days <= 28],
            outages[days > 28],
            ROLLING | ignored | {"start": "2024-03-29", "end": "2024-04-10"},
        ),
        "lost_join": (
            reference,
            log.assign(x=log["x"].mask(is_lost), y=log["y"].mask(is_lost & (days >= 105))),
            TIMED | since,
        ),
        "two_causes": (
            reference,
            log.assign(x=log["x"].mask(is_lost), y=log["y"].mask((days >= 105) & (log.index % 10 == 0))),
            TIMED | since,
        ),
        "hovering": (
            reference,
            log.assign(x=log["x"].mask(days.isin([100, 102, 105, 107]) & (log.index % 100 < 12))),
            TIMED | since | {"min_effect": {"missing_values": 0.1}},
        ),
    }


@pytest.fixture(scope="module")
def reports(shared_project):
    monitors = shared_project.load_monitors(list_comparisons() | list_logs(), adversarial=False)
    shared_project.run(monitors, as_of=str(get_day(LAST_DAY + 1)))
    return shared_project.read_reports() | {"drift_incidents": shared_project.read_report("drift_incidents")}


def select_alerts(reports, name):
    return reports["drift_alerts"].query("monitor == @name")


def select_incidents(reports, name):
    return reports["drift_incidents"].query("monitor == @name")


def list_days(reports, name):
    return sorted(set((select_alerts(reports, name)["window_end"] - get_day(1)).dt.days))


@pytest.mark.parametrize("name", ["more_fraud", "no_fraud", "more_fraud_labels", "no_fraud_labels"])
def test_a_rare_class_alerts_by_its_relative_change(reports, name):
    assert select_alerts(reports, name)["feature"].tolist() == ["fraud"]


@pytest.mark.parametrize("name", ["outlier", "no_outlier"])
def test_one_outlier_does_not_stretch_the_range(reports, name):
    assert select_alerts(reports, name)["kind"].tolist() == ["out_of_range"]


def test_only_equal_values_are_a_repeated_value(reports):
    assert "x is 0.5712 in 4" in select_alerts(reports, "equal_values")["message"].item()
    assert "repeated_value" not in set(select_alerts(reports, "close_values")["kind"])


def test_a_lost_correlation_alerts_and_names_both_features(reports):
    alert, incident = (
        select(reports, "decorrelated").squeeze() for select in (select_alerts, select_incidents)
    )
    assert alert["kind"] == "relationship" and "between x and y" in alert["message"]
    assert json.loads(alert["details"])["expected_correlation"] == pytest.approx(0.58, abs=0.05)
    assert json.loads(incident["affected_features"]) == ["x", "y"]


@pytest.mark.parametrize("name", ["correlated", "steady", "second_december", "events"])
def test_nothing_alerts(reports, name):
    assert select_alerts(reports, name).empty
    assert set(reports["drift_checks"].query("monitor == @name")["outcome"]) >= {"passed"}


def test_a_weekly_cycle_is_learnt_from_production_after_two_weeks(reports):
    assert {3, 10} <= set(list_days(reports, "sundays")) <= set(range(17))


def test_a_tuesday_is_not_excused_for_resembling_a_sunday(reports):
    assert list_days(reports, "wrong_weekday") == [5]


@pytest.mark.parametrize(
    "name", ["early_decorrelation", "late_decorrelation", "lost_category", "untimed_ramp", "small_step"]
)
def test_a_lasting_change_does_not_pass_for_variation(reports, name):
    days = list_days(reports, name)
    assert days[0] <= 13 and days[-1] == 36 and len(select_incidents(reports, name)) == 1


def test_a_weekly_pattern_is_ordinary_only_if_the_reference_has_it(reports):
    assert list_days(reports, "weekly_corruption") == [1, 8, 15, 22, 29, 36]
    assert max(list_days(reports, "weekend_gaps")) == 14


def test_a_season_alerts_in_its_first_year(reports):
    assert select_alerts(reports, "first_december")["window_start"].min() == pd.Timestamp("2023-12-01")


def test_one_odd_window_excuses_nothing_and_a_short_shift_is_a_warning(reports):
    assert list_days(reports, "odd_day") == [32, 33, 34]
    assert set(select_alerts(reports, "odd_day")["severity"]) == {"warning"}


def test_a_ramp_that_a_rolling_baseline_follows_is_one_incident(reports):
    incident = select_incidents(reports, "ramp").squeeze()
    assert (incident["feature"], incident["status"]) == ("x", "open")
    assert "moved steadily" in select_alerts(reports, "ramp")["message"].iloc[0]


def test_a_steady_category_alerts_beside_volatile_ones(reports):
    assert list_days(reports, "swapped") == [10, 11, 12]


def test_no_baseline_learns_from_ignored_periods(reports):
    assert list_days(reports, "outages") == []
    assert list_days(reports, "ignored") == list_days(reports, "ignored_reference") == [35]


def test_columns_that_are_missing_in_the_same_rows_are_one_incident(reports):
    incident = select_incidents(reports, "lost_join").squeeze()
    assert sorted(json.loads(incident["affected_features"])) == ["x", "y"]
    assert incident["started_at"] == get_day(100) and "It changed with" in incident["message"]


def test_an_unrelated_fault_is_a_new_incident(reports):
    assert select_incidents(reports, "two_causes")["feature"].tolist() == ["x", "y"]


def test_a_change_that_hovers_at_its_threshold_is_one_incident(reports):
    incident = select_incidents(reports, "hovering").squeeze()
    assert (incident["window_count"], incident["resolved_at"]) == (4, get_day(109))
