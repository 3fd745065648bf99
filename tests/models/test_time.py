"""Which windows there are, and which rows fall in them."""

import pandas as pd
import pytest
from cases import select_x
from time_feeds import FEEDS


@pytest.fixture(scope="module")
def summary(shared_project):
    pairs = {name: (select_x("integer", 1, 2, 3), *feed) for name, feed in FEEDS.items()}
    monitors = shared_project.load_monitors(pairs, time_column="at", min_rows=1, adversarial=False)
    shared_project.query("set timezone = 'Asia/Tokyo'")
    shared_project.run(monitors)
    return shared_project.read_report("drift_summary").set_index("monitor")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("zoned", {"03-01 00": 1}),
        ("tokyo", {"03-02 00": 1}),
        ("filtered", {"03-01 00": 1}),
        ("edges", {"03-01 00": 2, "03-02 00": 1}),
        ("text", {"03-01 00": 2, "03-02 00": 3}),
        ("clock_change", {"03-09 00": 24, "03-10 00": 23}),
        ("clock_change_back", {"10-28 00": 1, "10-29 00": 2, "10-30 00": 1}),
        ("weekly", {"03-04 00": 5, "03-11 00": 7, "03-18 00": 7, "03-25 00": 7}),
        ("monthly", {"12-01 00": 17, "01-01 00": 31, "02-01 00": 29, "03-01 00": 31}),
        ("month_ends", {"12-31 00": 31, "01-31 00": 29, "02-29 00": 31}),
        ("hourly", {"03-31 00": 1, "03-31 06": 1}),
        ("stray_date", {"03-31 00": 1}),
    ],
)
def test_rows_fall_in_their_windows(summary, name, expected):
    filled = summary.loc[[name]].query("production_rows > 0")
    assert (
        dict(zip(filled["window_start"].dt.strftime("%m-%d %H"), filled["production_rows"], strict=True))
        == expected
    )


def test_empty_days_and_undated_rows_are_reported(summary, shared_project):
    assert summary.loc["undated", "status"].tolist()[:3] == ["ok", "no_data", "ok"]
    assert set(summary.loc["undated", "undated_rows"]) == set(summary.loc["text", "undated_rows"]) == {1}
    assert set(shared_project.read_report("drift_alerts").query("kind == 'undated_rows'")["monitor"]) == {
        "undated",
        "text",
        "stray_date",
    }


def test_a_stopped_feed_is_one_incident_and_a_weekend_is_none(summary, shared_project):
    latest = shared_project.read_report("drift_latest").set_index("monitor")
    assert latest.loc["stopped", ["window_end", "status", "alert"]].tolist() == [
        pd.Timestamp("2024-04-01"),
        "no_data",
        True,
    ]
    alerts = shared_project.read_report("drift_alerts")
    stopped = alerts.query("monitor == 'stopped' and kind == 'no_data'")
    assert len(stopped) == 4 and set(stopped["first_seen_at"]) == {pd.Timestamp("2024-03-29")}
    assert latest.loc["weekdays", "status"] == "no_data"
    assert alerts.query("monitor == 'weekdays' and window_end > '2024-03-01'").empty


def test_an_old_table_gets_its_history_and_no_run_of_empty_windows(summary):
    assert summary.loc["years_ago", "status"].tolist() == ["ok"] * 30 + ["no_data"] * 2


def test_start_and_its_default(summary):
    backfill = summary.loc["backfill"]
    assert backfill["window_start"].tolist() == list(pd.date_range("2023-01-04", "2024-03-25", freq="3D"))
    assert set(backfill["production_rows"]) == {7}
    month = summary.loc["rolling_month"]
    assert len(month) == 30
    assert (month["window_start"] == month["window_end"] - pd.DateOffset(months=1)).all()
    assert "not_yet" not in summary.index
