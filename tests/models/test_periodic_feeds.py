"""Feeds that follow the clock or the calendar: every outage alerts, and nothing else."""

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.ci

rng = np.random.default_rng(7)


def draw_feed(first, last, frequency, get_rates, timezone=None):
    times = pd.date_range(first, last, freq=frequency, inclusive="left", tz=timezone)
    times = times.repeat(rng.poisson(get_rates(times)))
    return pd.DataFrame({"at": times, "x": rng.normal(1.5 * (times.day_of_week > 4))})


WEEKENDS = draw_feed(
    "2024-01-01", "2024-04-01", "D", lambda times: np.where(times.day_of_week > 4, 100, 1000)
)
WEEKDAYS = draw_feed("2024-01-01", "2024-04-01", "D", lambda times: 200 * (times.day_of_week < 5))
NIGHTS = draw_feed("2024-03-11", "2024-04-01", "h", lambda times: np.where(times.hour < 6, 60, 600))
MONTHLY = draw_feed("2023-08-01", "2024-04-01", "D", lambda times: np.where(times.day == 1, 500, 100))
PARIS = draw_feed("2024-03-18", "2024-04-01", "h", lambda times: np.full(len(times), 100), "Europe/Paris")
HOURLY = {"window": "1 hour"}


def split_feed(rows, start, has_earlier_rows=False):
    is_later = rows["at"] >= start
    return rows[~is_later], rows if has_earlier_rows else rows[is_later], {"start": start}


def remove_rows(rows, first, last, kept_share=0):
    return rows[~rows["at"].between(first, last, "left") | (rng.random(len(rows)) < kept_share)]


# {monitor: (reference, production, settings, expected alerts as (window start, kind))}
FEEDS = {
    "weekends": (*split_feed(WEEKENDS, "2024-02-26"), []),
    "weekends_learnt_from_production": (WEEKENDS.drop(columns="at"), WEEKENDS, {"start": "2024-02-26"}, []),
    "outage": (
        *split_feed(remove_rows(WEEKDAYS, "2024-03-19", "2024-03-21"), "2024-02-05"),
        [("2024-03-19 00", "no_data"), ("2024-03-20 00", "no_data")],
    ),
    "outage_into_a_weekend": (
        *split_feed(remove_rows(WEEKDAYS, "2024-03-22", "2024-03-23"), "2024-03-18", True),
        [(f"2024-03-{day} 00", "no_data") for day in (22, 23, 24)],
    ),
    "thin_evening": (
        *split_feed(remove_rows(NIGHTS, "2024-03-29 20:00", "2024-03-29 21:00", 0.12), "2024-03-28", True)[
            :2
        ],
        HOURLY | {"start": "2024-03-28"},
        [("2024-03-29 20", "volume")],
    ),
    "first_of_the_month": (*split_feed(MONTHLY, "2023-11-15"), []),
    "clock_change": (
        *split_feed(PARIS, "2024-03-30")[:2],
        HOURLY | {"start": "2024-03-30", "timezone": "Europe/Paris"},
        [],
    ),
}


@pytest.fixture(scope="module")
def alerts(shared_project):
    pairs = {name: feed[:3] for name, feed in FEEDS.items()}
    # The floor rules out the drift alerts that chance raises in up to 1% of windows.
    shared_project.run(
        shared_project.load_monitors(
            pairs, time_column="at", window="1 day", adversarial=False, min_effect=0.15
        )
    )
    return shared_project.read_report("drift_alerts")


@pytest.mark.parametrize("name", FEEDS)
def test_only_the_outages_alert(alerts, name):
    own = alerts.query("monitor == @name")
    assert (
        list(zip(own["window_start"].dt.strftime("%Y-%m-%d %H"), own["kind"], strict=True)) == FEEDS[name][3]
    )
