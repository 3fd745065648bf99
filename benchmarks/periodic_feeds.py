"""Feeds that follow the clock or the calendar, with planted outages."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from embedded_runs import run_monitors
from peers.job import TIME_COLUMN


@dataclass(frozen=True)
class Feed:
    """`get_rates` gives each window's mean rows, of which those from `outages` keep `kept_share`."""

    unit: str
    reference_start: str
    start: str
    end: str
    get_rates: Callable[[pd.DatetimeIndex], np.ndarray]
    outages: list[str]
    kept_share: float = 0
    timezone: str = "UTC"


FEEDS = {
    "Quiet, different weekends": Feed(
        "day",
        "2024-01-01",
        "2024-04-01",
        "2024-07-01",
        lambda times: np.where(times.day_of_week > 4, 100, 1000),
        ["2024-05-11", "2024-06-05"],
    ),
    "Monday to Friday": Feed(
        "day",
        "2024-01-01",
        "2024-04-01",
        "2024-07-01",
        lambda times: 500 * (times.day_of_week < 5),
        ["2024-04-09", "2024-04-10", "2024-06-04"],
    ),
    "Quiet nights": Feed(
        "hour",
        "2024-03-04",
        "2024-04-01",
        "2024-04-15",
        lambda times: np.where((times.hour < 6) | (times.hour > 21), 60, 600),
        ["2024-04-03 20:00", "2024-04-12 09:00"],
        kept_share=0.12,
    ),
    "Five times the rows on the 1st": Feed(
        "day",
        "2023-01-01",
        "2023-07-01",
        "2024-07-01",
        lambda times: np.where(times.day == 1, 1000, 200),
        ["2023-11-15", "2024-03-01"],
    ),
    "Hourly in Paris, across the clock change": Feed(
        "hour",
        "2024-03-04",
        "2024-03-28",
        "2024-04-03",
        lambda times: np.full(len(times), 200),
        ["2024-04-02 02:00"],
        timezone="Europe/Paris",
    ),
}


def draw_feed(feed: Feed, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the reference and production. Values are higher at weekends."""
    generator = np.random.default_rng(seed)
    frequency = {"day": "D", "hour": "h"}[feed.unit]
    times = pd.date_range(feed.reference_start, feed.end, freq=frequency, inclusive="left", tz=feed.timezone)
    is_outage = times.tz_localize(None).isin(pd.to_datetime(feed.outages))
    times = times.repeat(generator.poisson(feed.get_rates(times) * np.where(is_outage, feed.kept_share, 1)))
    rows = pd.DataFrame({TIME_COLUMN: times, "x": generator.normal(1.5 * (times.day_of_week > 4))})
    is_production = times.tz_localize(None) >= feed.start
    return rows[~is_production], rows[is_production]


def measure_feeds() -> pd.DataFrame:
    """Return each feed's caught outages and other alerts."""
    table = []
    for seed, (name, feed) in enumerate(FEEDS.items()):
        monitor = {
            "reference": "r",
            "production": "p",
            "time_column": TIME_COLUMN,
            "window": f"1 {feed.unit}",
        }
        monitor |= {"start": feed.start, "timezone": feed.timezone}
        tables = dict(zip("rp", draw_feed(feed, seed), strict=True))
        summary = run_monitors({"m": monitor}, feed.end, tables).read_report("drift_summary")
        is_outage, is_alert = (
            summary["window_start"].isin(pd.to_datetime(feed.outages)),
            summary["number_of_alerts"] > 0,
        )
        table.append(
            {
                "Feed": name,
                "Outages caught": f"{is_alert[is_outage].sum()} of {is_outage.sum()}",
                "Other windows that alert": f"{is_alert[~is_outage].sum()} of {(~is_outage).sum()}",
            }
        )
    return pd.DataFrame(table)
