"""Production tables with awkward times: {name: (production, settings)}."""

from cases import select_rows

DAILY = {"window": "1 day"}


def select_times(kind, *times):
    return select_rows(at=(kind, times), x=("integer", [2] * len(times)))


def select_every_day(first, last):
    return (
        f"select range as \"at\", 2 as x from range(timestamp '{first}', timestamp '{last}', interval 1 day)"
    )


FEEDS = {
    "zoned": (select_times("timestamptz", "2024-03-01 23:30:00+00"), DAILY),
    "tokyo": (select_times("timestamptz", "2024-03-01 23:30:00+00"), DAILY | {"timezone": "Asia/Tokyo"}),
    "filtered": (
        select_times("timestamptz", "2024-03-01 23:30:00+00", "2024-03-02 00:30:00+00"),
        DAILY | {"production_where": "\"at\" < '2024-03-02' -- the first day"},
    ),
    "edges": (
        select_times("timestamp", "2024-03-01 00:00:00", "2024-03-01 23:59:59.5", "2024-03-02 00:00:00"),
        DAILY,
    ),
    "undated": (select_times("date", "2024-03-01", "2024-03-03", None), DAILY),
    "text": (
        select_times(
            "text",
            "2024-03-01T09:00:00.123456",
            "2024-03-01 09:00:00",
            "2024-03-01T23:00:00-05:00",
            "2024-03-02T01:00Z",
            "2024-03-02",
            "soon",
        ),
        DAILY,
    ),
    "clock_change": (
        "select timestamptz '2024-03-09 05:00+00' + to_hours(range) as \"at\", 2 as x from range(47)",
        DAILY | {"timezone": "America/New_York"},
    ),
    "clock_change_back": (
        select_times(
            "text", *(f"2023-10-{time}:00Z" for time in ("28 21:59", "28 22:00", "29 22:59", "29 23:00"))
        ),
        DAILY | {"timezone": "Europe/Paris", "start": "2023-10-28", "end": "2023-10-31"},
    ),
    "stopped": (select_every_day("2024-02-01", "2024-03-22"), {}),
    "years_ago": (select_every_day("2015-01-01", "2015-06-01"), {}),
    "weekly": (select_every_day("2024-03-06", "2024-04-09"), {"window": "1 week", "every": "1 week"}),
    "monthly": (select_every_day("2023-12-15", "2024-04-09"), {"window": "1 month", "every": "1 month"}),
    "month_ends": (
        select_every_day("2023-12-15", "2024-04-09"),
        {"window": "1 month", "every": "1 month", "start": "2023-12-31"},
    ),
    "rolling_month": (select_every_day("2023-12-15", "2024-04-09"), {"window": "1 month"}),
    "hourly": (
        select_times("timestamp", "2024-03-31 05:59:00", "2024-03-31 06:00:00"),
        {"window": "6 hours"},
    ),
    "backfill": (select_every_day("2023-01-01", "2024-04-09"), {"start": "2023-01-04", "every": "3 days"}),
    "not_yet": (select_times("timestamp", "2024-04-01 05:00:00"), {"start": "2024-04-01"}),
    "weekdays": (select_every_day("2024-02-01", "2024-04-01") + " where isodow(range) < 6", DAILY),
    "stray_date": (select_times("timestamp", "0001-01-01", "1900-01-01", "2024-03-31", "9999-12-31"), DAILY),
}
