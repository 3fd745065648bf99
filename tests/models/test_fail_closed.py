"""A monitor that could check something before, and cannot now, alerts. Gates read drift_latest_alerts."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from feeds import get_day

rng = np.random.default_rng(7)


def draw_rows(count, category_count=900):
    labels = [f"c{number % category_count}" for number in range(count)]
    return pd.DataFrame({"x": rng.normal(size=count), "y": rng.normal(size=count), "label": labels})


REFERENCE, PRODUCTION = draw_rows(9000), draw_rows(1800)
SCALED = PRODUCTION.assign(x=PRODUCTION["x"] * 1000)
FEED = pd.concat(PRODUCTION.assign(day=get_day(number)) for number in range(1, 21))
DAILY = {"time_column": "day", "window": "1 day"}
# {monitor: (production before, settings before, reference after, production after, settings after)}
CHANGES = {
    "null_reference": (PRODUCTION, {}, REFERENCE.assign(x=np.nan), SCALED, {}),
    "null_declared": (PRODUCTION, {"features": ["x", "y"]}, REFERENCE.assign(x=np.nan), SCALED, {}),
    "sparse_reference": (
        PRODUCTION,
        {},
        REFERENCE.assign(x=REFERENCE["x"][:5]),
        PRODUCTION.assign(x=PRODUCTION["x"][:2]),
        {},
    ),
    "more_categories": (PRODUCTION, {}, draw_rows(9000, 1100), PRODUCTION, {}),
    "not_in_reference": (PRODUCTION, {}, REFERENCE.drop(columns="x"), SCALED, {}),
    "on_neither_side": (PRODUCTION, {}, REFERENCE.drop(columns="x"), PRODUCTION.drop(columns="x"), {}),
    "small_reference": (PRODUCTION, {"features": ["x"]}, REFERENCE[:3], SCALED, {}),
    "small_production": (PRODUCTION, {}, REFERENCE, SCALED[:10], {}),
    "small_window": (FEED, DAILY, REFERENCE, FEED[: -len(PRODUCTION) + 10], {}),
    "new_step": (
        FEED,
        {"time_column": "day"},
        REFERENCE,
        FEED.assign(x=FEED["x"] * 1000),
        {"every": "1 week"},
    ),
    "accepted_null": (
        PRODUCTION,
        {"accepted": {"x": "Expected"}},
        REFERENCE,
        PRODUCTION.assign(x=np.nan),
        {},
    ),
    "accepted_scaled": (PRODUCTION, {"accepted": {"x": "Expected"}}, REFERENCE, SCALED, {}),
    "excluded": (
        PRODUCTION,
        {},
        REFERENCE.drop(columns="x"),
        PRODUCTION.drop(columns="x"),
        {"exclude": ["x"]},
    ),
    "undeclared": (PRODUCTION, {}, REFERENCE, SCALED, {"features": ["y"]}),
    "accepted_kinds": (
        PRODUCTION,
        {},
        REFERENCE,
        SCALED,
        {"accepted": [{"feature": "x", "kinds": ["drift", "out_of_range"], "reason": "Now in millimetres"}]},
    ),
}


@pytest.fixture(scope="module", params=[2, 3], ids=["next run", "run after that"])
def latest_alerts(shared_project, request):
    """The runs share one drift_as_of, so the stored window stays and only the present can alert."""
    if request.param == 2:
        before = {name: (REFERENCE, *change[:2]) for name, change in CHANGES.items()}
        shared_project.run(shared_project.load_monitors(before, adversarial=False), as_of="2024-03-21")
        assert shared_project.read_report("drift_latest")["alert"].tolist() == [False] * len(CHANGES)
    after = {name: (*change[2:4], change[1] | change[4]) for name, change in CHANGES.items()}
    shared_project.run(shared_project.load_monitors(after, adversarial=False), as_of="2024-03-21")
    return shared_project.read_report("drift_latest_alerts").query("severity != 'info'")


@pytest.mark.parametrize(
    ("monitor", "kind", "reason"),
    [
        ("null_reference", "not_checked", "x can no longer be checked, because it is left out (empty"),
        ("null_declared", "missing_values", "100% in the reference"),
        ("sparse_reference", "not_checked", "the reference has 5 values of it"),
        ("more_categories", "not_checked", "too many distinct values"),
        ("not_in_reference", "not_checked", "not in the reference"),
        ("on_neither_side", "not_checked", "on neither side"),
        ("small_reference", "not_checked", "The reference has 3 rows"),
        ("small_production", "not_checked", "The window has 10 rows"),
        ("small_window", "not_checked", "The window has 10 rows"),
        ("new_step", "out_of_range", "of values are far outside"),
        ("accepted_null", "missing_values", "x is missing in 100%"),
        ("accepted_scaled", "out_of_range", "of values are far outside"),
    ],
)
def test_the_monitor_alerts_with_the_reason(shared_project, latest_alerts, monitor, kind, reason):
    messages = latest_alerts.query("monitor == @monitor and kind == @kind")["message"]
    assert reason in messages.item()
    assert shared_project.read_report("drift_latest").set_index("monitor").loc[monitor, "alert"]


@pytest.mark.parametrize("monitor", ["excluded", "undeclared", "accepted_kinds"])
def test_a_deliberate_change_does_not_alert(latest_alerts, monitor):
    assert latest_alerts.query("monitor == @monitor").empty


@pytest.mark.usefixtures("latest_alerts")
def test_latest_follows_the_current_schedule(shared_project):
    assert shared_project.read_report("drift_latest").set_index("monitor").loc[
        "new_step", "window_end"
    ] == get_day(18)


def test_a_small_window_that_recurs_is_ordinary(project):
    feed = pd.concat(
        PRODUCTION[: 10 if get_day(day).weekday() == 6 else 100].assign(day=get_day(day))
        for day in range(1, 32)
    )
    project.run(project.load_monitors({"m": (REFERENCE, feed[["x", "day"]])}, **DAILY, adversarial=False))
    alerts = project.read_report("drift_alerts").query("kind == 'not_checked'")
    assert alerts["window_start"].dt.day.tolist() == [3, 10, 17]


def test_as_of_more_than_a_day_ahead_is_refused(project):
    monitors = project.load_monitors({"m": (REFERENCE, PRODUCTION)}, adversarial=False)
    project.run(monitors, as_of=str(datetime.now(UTC) + timedelta(hours=20)))
    assert "at most a day ahead" in project.run(
        monitors, as_of=str(datetime.now(UTC) + timedelta(days=365)), succeeds=False
    )
    project.run(monitors, as_of=None)
    assert project.read_report("drift_latest")["window_end"].item() <= datetime.now(UTC).replace(tzinfo=None)


def test_one_stray_date_is_undated_and_distorts_nothing(project):
    feed = FEED[["x", "day"]]
    strays = {
        "clean": feed,
        "epoch": pd.Timestamp("1970-01-01"),
        "last_year": pd.Timestamp("2023-06-01"),
        "future": pd.Timestamp("2099-01-01"),
    }
    pairs = {
        name: (REFERENCE, day if name == "clean" else pd.concat([feed, feed[:1].assign(day=day)]))
        for name, day in strays.items()
    }
    project.run(project.load_monitors(pairs, time_column="day", adversarial=False), as_of="2024-03-21")
    summary = project.read_report("drift_summary").set_index("monitor")
    columns = ["window_end", "production_rows", "alert"]
    for name in ("epoch", "last_year", "future"):
        assert (
            summary.loc[name, columns].to_numpy().tolist()
            == summary.loc["clean", columns].to_numpy().tolist()
        )
        assert set(summary.loc[name, "undated_rows"]) == {1}
