"""The windows that `compare` chooses."""

from datetime import UTC, datetime

import duckdb
import numpy as np
import pandas as pd
import pytest

from driftline.api.timeline import Timeline, read_timeline
from driftline.api.windows import choose_windows
from driftline.config.durations import to_datetime
from driftline.errors import MonitorDataError, SettingsError
from driftline.readers.source import Source

NOW = datetime(2025, 6, 15, 12, tzinfo=UTC)


def build_timeline(times, rows_per_time=1000, stray_times=()):
    counts = dict.fromkeys(map(pd.Timestamp, stray_times), 1) | dict.fromkeys(times, rows_per_time)
    counts = pd.Series(counts).sort_index()
    return Timeline(counts.index.as_unit("s").astype(np.int64).to_numpy(), counts.to_numpy())


def describe_schedule(timeline, **settings):
    schedule = choose_windows(timeline, settings, NOW)
    start, as_of = (str(moment).removesuffix(" 00:00:00") for moment in (schedule.start, schedule.as_of))
    return schedule.window, start, as_of


MARCH = pd.date_range("2024-03-01", "2024-03-30")


@pytest.mark.parametrize(
    ("first_day", "rows_per_day", "window", "start"),
    [
        ("2020-12-31", 10, "1 day", "2020-12-31"),
        ("2020-12-22", 500, "1 day", "2020-12-22"),
        ("2020-12-22", 30, "10 days", "2020-12-22"),
        ("2020-11-01", 800, "12 days", "2020-11-01"),
        ("2020-01-01", 140, "16 days", "2020-01-01"),
    ],
)
def test_windows_start_and_end_with_the_data(first_day, rows_per_day, window, start):
    timeline = build_timeline(pd.date_range(first_day, "2020-12-31"), rows_per_day)
    assert describe_schedule(timeline) == (window, start, "2021-01-01")


@pytest.mark.parametrize("stray_time", ["1970-01-01", "2099-12-31", "2023-03-15", "2025-03-15"])
def test_a_stray_row_does_not_change_the_windows(stray_time):
    timeline = build_timeline(MARCH, stray_times=[stray_time])
    assert describe_schedule(timeline) == ("1 day", "2024-03-01", "2024-03-31")


def test_a_weekday_feed_gets_weekly_windows():
    timeline = build_timeline(pd.bdate_range("2024-03-04", "2024-03-29"))
    assert choose_windows(timeline, {}, NOW).every == "7 days"


def test_one_missing_day_keeps_daily_windows():
    assert describe_schedule(build_timeline(MARCH.delete(12)))[0] == "1 day"


def test_monthly_rows_get_monthly_windows():
    timeline = build_timeline(pd.date_range("2024-01-31", "2024-12-31", freq="ME"))
    assert describe_schedule(timeline) == ("1 month", "2024-01-01", "2025-01-01")


def test_a_log_that_ends_during_a_day_has_complete_windows():
    timeline = build_timeline(pd.date_range("2024-03-01", "2024-03-10 08:00", freq="h"))
    assert describe_schedule(timeline) == ("33 hours", "2024-03-01", "2024-03-10 09:00:00")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"window": "1 week"}, ("7 days", "2024-02-25", "2024-03-31")),
        ({"window": "7 days", "every": "1 day"}, ("7 days", "2024-03-01", "2024-03-31")),
        ({"every": "10 days"}, ("10 days", "2024-03-01", "2024-03-31")),
        ({"window": "6 hours"}, ("6 hours", "2024-02-29 19:00:00", "2024-03-30 01:00:00")),
        ({"window": "1 month"}, ("1 month", "2024-01-31", "2024-03-31")),
        ({"window": "1 month", "start": "2024-03-01"}, ("1 month", "2024-03-01", "2024-04-01")),
        ({"window": "7 days", "start": "2024-03-11"}, ("7 days", "2024-03-11", "2024-04-01")),
    ],
)
def test_settings_take_precedence(settings, expected):
    assert describe_schedule(build_timeline(MARCH), **settings) == expected


def test_windows_end_with_today_at_the_latest():
    timeline = build_timeline(pd.date_range("2025-06-06", "2025-06-20"))
    assert describe_schedule(timeline) == ("1 day", "2025-06-06", "2025-06-16")


def test_a_first_window_that_ends_after_today_is_explained():
    with pytest.raises(MonitorDataError, match="Set a shorter window or an earlier start"):
        describe_schedule(
            build_timeline(pd.date_range("2025-06-13", "2025-06-15")), start="2025-06-13", window="7 days"
        )


def test_a_start_after_every_row_is_explained():
    with pytest.raises(MonitorDataError, match="runs from 2024-03-01 to 2024-03-30"):
        describe_schedule(build_timeline(MARCH), start="2024-05-01")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("timestamp '2024-03-01 23:30'", "2024-03-01 23:30:00"),
        ("'2024-03-01 23:30'", "2024-03-01 23:30:00"),
        ("'2024-03-01'", "2024-03-01 00:00:00"),
        ("timestamptz '2024-03-01 23:30:00+00'", "2024-03-02 08:30:00"),
        ("'2024-03-01T23:30:00Z'", "2024-03-02 08:30:00"),
    ],
)
def test_only_times_with_an_offset_are_converted_to_the_time_zone(expression, expected):
    settings = {"time_column": "ts", "timezone": "Asia/Tokyo"}
    timeline = read_timeline(duckdb.connect(), Source(f"(select {expression} as ts)"), settings)
    assert str(to_datetime(timeline.seconds[0])) == expected


def test_an_infinite_or_null_time_is_undated():
    source = Source("(select unnest([date '2024-03-01', 'infinity', null]) as ts)")
    assert read_timeline(duckdb.connect(), source, {"time_column": "ts"}).undated_row_count == 2


def test_an_invalid_filter_names_its_key():
    settings = {"time_column": "ts", "production_where": "typo > 1"}
    with pytest.raises(SettingsError, match="production_where"):
        read_timeline(duckdb.connect(), Source("(select current_date as ts)"), settings)
