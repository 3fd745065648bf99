"""Small faults in steady data, slow and sudden change, and stable incidents."""

import numpy as np
import pandas as pd
import pytest

rng = np.random.default_rng(16)
START, WEEK = pd.Timestamp("2024-01-01"), pd.Timedelta(weeks=1)
WEEKLY = {"time_column": "at", "every": "7 days", "start": "2024-01-01", "adversarial": False}


def draw_weeks(first_week, week_count, week_rows=4000):
    size = week_count * week_rows
    weeks = first_week + np.arange(size) / week_rows
    return pd.DataFrame(
        {
            "at": START + WEEK * weeks,
            "age": rng.normal(40, 13, size).round(),
            "weight": rng.lognormal(12, 0.5, size).round(),
            "sparse": rng.lognormal(size=size) * (rng.random(size) < 0.05),
            "fraud": rng.random(size) < 0.005,
            "job": rng.choice(["clerk", "driver", "nurse"], size),
        }
    )


REFERENCE, LOG = draw_weeks(-12, 12), draw_weeks(0, 13)
WEEKS, UNIFORM = (LOG["at"] - START) / WEEK, rng.random(len(LOG))
IS_FAULTY = WEEKS.between(8, 11, "left")
# {monitor: (feature, faulty values, share of the rows, kind, words of the message)}
FAULTS = {
    "missing": ("age", np.nan, 0.03, "missing_values", "against 0% in the reference"),
    "median": ("age", 40, 0.05, "repeated_value", "age is 40 in"),
    "rounded": ("weight", LOG["weight"].round(-4), 1, "repeated_value", "0000 in"),
    "shifted": ("age", LOG["age"] + 3, 1, "drift", "median rose from 40 to 43"),
    "new_job": ("job", "pilot", 0.02, "new_categories", 'such as "pilot"'),
    "scaled": ("age", LOG["age"] * 100, 0.01, "out_of_range", "far outside"),
    "zeroed": ("sparse", 0, 1, "repeated_value", "is 0 in 100%"),
    "fraud": ("fraud", True, 0.04, "category_share", "against 0.5%"),
    "placeholder": ("weight", -999, 0.08, "repeated_value", "is -999 in"),
}


def plant_fault(feature, values, share):
    return LOG[["at", feature]].assign(**{feature: LOG[feature].mask(IS_FAULTY & (share > UNIFORM), values)})


def draw_seasonal(first, last, week_rows=700):
    rows = draw_weeks(first, last - first, week_rows)[["at"]]
    return rows.assign(price=rng.normal(50 - 10 * np.cos(2 * np.pi * (rows["at"] - START).dt.days / 365), 3))


@pytest.fixture(scope="module")
def reports(shared_project):
    pairs = {}
    for name, (feature, *fault) in FAULTS.items():
        pairs[name] = REFERENCE[["at", feature]], plant_fault(feature, *fault[:2])
        pairs[f"{name}_untimed"] = REFERENCE[[feature]], pairs[name][1]
    weights = REFERENCE[["at", "weight"]]
    pairs["healthy"], pairs["healthy_untimed"] = (REFERENCE, LOG), (REFERENCE.drop(columns="at"), LOG)
    pairs["ramp"] = (
        REFERENCE[["at", "age"]],
        LOG.assign(age=LOG["age"] + np.floor(6.5 * WEEKS / 15 + UNIFORM)),
    )
    pairs["marginal"] = weights, LOG.assign(weight=(LOG["weight"] * 1.035).round())
    pairs["lenient"] = *pairs["missing"], {"min_effect": {"missing_values": 0.1}}
    pairs["lenient_feature"] = *pairs["shifted"], {"features": {"age": {"min_effect": 0.2}}}
    snooze = {"feature": "age", "kinds": ["missing_values"], "until": "2024-03-11", "reason": "Known"}
    pairs["snoozed"] = *pairs["missing"], {"accepted": [snooze]}
    winter = draw_seasonal(0, 13)
    pairs["season"] = (
        draw_seasonal(-50, -12),
        winter.assign(price=winter["price"] + 7 * (winter["at"] >= "2024-02-19")),
    )
    years = weights.assign(year=rng.integers(1990, 2021, len(weights)))
    pairs["years"] = (
        years,
        LOG.assign(year=np.where(UNIFORM < 0.15, 2021, rng.integers(1990, 2021, len(LOG)))),
    )
    # Each fold's tree has leaves of its own, and the refitted tree has others again.
    leaves = weights["weight"].rank(pct=True).mul(40).round() + rng.integers(5, size=len(weights)) / 10
    refitted = LOG.assign(guess=LOG["weight"].rank(pct=True).mul(40).round() + 0.25)
    pairs["refitted"] = weights.assign(guess=leaves), refitted, {"prediction_column": "guess"}
    shared_project.run(shared_project.load_monitors(pairs, **WEEKLY))
    reports = shared_project.read_reports()
    alerts = reports["drift_alerts"]
    return reports | {"drift_alerts": alerts.assign(week=(alerts["window_start"] - START) // WEEK)}


def select_alerts(reports, name):
    return reports["drift_alerts"].query("monitor == @name")


@pytest.mark.parametrize("suffix", ["", "_untimed"])
@pytest.mark.parametrize("name", FAULTS)
def test_a_small_fault_is_one_warning_from_start_to_end(reports, name, suffix):
    alerts, (kind, words) = select_alerts(reports, name + suffix), FAULTS[name][3:]
    assert alerts[["week", "kind", "severity"]].to_numpy().tolist() == [
        [week, kind, "warning"] for week in (8, 9, 10)
    ]
    assert words in alerts["message"].iloc[0] and alerts["message"].iloc[0].endswith(
        alerts["recommendation"].iloc[0]
    )


@pytest.mark.parametrize("name", ["healthy", "healthy_untimed", "lenient", "lenient_feature", "refitted"])
def test_nothing_alerts(reports, name):
    assert select_alerts(reports, name).empty
    assert reports["drift_summary"].query("monitor == @name")["alert"].tolist() == [False] * 13


@pytest.mark.parametrize(("name", "latest_week"), [("ramp", 3), ("marginal", 6)])
def test_a_slow_change_is_caught_early_and_does_not_flap(reports, name, latest_week):
    alerts = select_alerts(reports, name)
    assert alerts["week"].min() <= latest_week and set(alerts["kind"]) == {"drift"}
    assert alerts["week"].tolist() == list(range(alerts["week"].min(), 13))


def test_a_jump_alerts_although_it_resembles_another_season(reports):
    alerts = select_alerts(reports, "season")
    assert alerts["week"].tolist()[:3] == [7, 8, 9] and "has jumped" in alerts["message"].iloc[0]


def test_a_newer_year_is_no_placeholder(reports):
    assert set(select_alerts(reports, "years")["kind"]) == {"drift"}


def test_a_snooze_ends_after_its_date(reports):
    assert select_alerts(reports, "snoozed")["severity"].tolist() == ["info", "info", "warning"]


def test_the_moments_match_pandas(reports):
    rows = (
        reports["drift_features"]
        .query("monitor == 'healthy' and window_start == @START")
        .set_index("feature")
    )
    for side, frame in [("reference", REFERENCE), ("production", LOG[WEEKS < 1])]:
        for statistic in ("mean", "std", "median"):
            expected = frame[["age", "weight"]].agg(statistic)
            assert rows.loc["age", f"{side}_{statistic}"] == pytest.approx(expected["age"], rel=1e-12)
            assert rows.loc["weight", f"{side}_{statistic}"] == pytest.approx(expected["weight"], rel=3e-4)
    assert rows.loc["job", ["reference_mean", "production_median"]].isna().all()


def test_an_unknown_kind_is_refused(project):
    monitors = project.load_monitors({"m": ({"x": [1, 2]},) * 2}, min_effect={"missing": 0.1})
    assert "min_effect must name alert kinds; got 'missing'" in project.run(monitors, succeeds=False)
