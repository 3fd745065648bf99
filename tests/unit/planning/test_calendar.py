"""Windows, date parts and stray dates, against pandas."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from driftline.config.durations import DAY_SECONDS, Duration
from driftline.config.settings import parse_settings
from driftline.planning.cycles import extract_date_parts
from driftline.planning.schedule import create_schedule, shift_times
from driftline.planning.stray_dates import get_dated_mask

SECONDS = np.random.default_rng(0).integers(-(10**9), 3 * 10**9, 2000)
MOMENTS = pd.to_datetime(SECONDS, unit="s")


@pytest.mark.parametrize("months", [-13, -1, 1, 25])
def test_adding_months_matches_pandas(months):
    shifted = pd.to_datetime(shift_times(SECONDS, Duration(months=1), months), unit="s")
    assert shifted.equals(MOMENTS + pd.DateOffset(months=months))


def test_date_parts_match_pandas():
    for name, values in extract_date_parts(SECONDS.astype(float)).items():
        assert values.tolist() == list(
            MOMENTS.isocalendar().week if name == "week" else getattr(MOMENTS, name)
        ), name


@pytest.mark.parametrize(("every", "frequency"), [("1 week", "W-MON"), ("1 month", "MS"), ("6 hours", "6h")])
def test_window_ends_match_pandas(every, frequency):
    settings = parse_settings(
        {"reference": "r", "production": "p", "time_column": "t", "window": every, "every": every}
    )
    schedule = create_schedule(settings, datetime(2024, 4, 1), datetime.now(UTC))
    earliest = pd.Timestamp("1990-01-01")
    ends = pd.to_datetime(schedule.list_windows(earliest.timestamp(), schedule.as_of)[1], unit="s")
    assert list(ends[ends >= earliest]) == list(pd.date_range(earliest, "2024-04-01", freq=frequency))


@pytest.mark.parametrize(
    ("days", "row_counts", "expected"),
    [
        ([0, 19000, 19001], [1, 500, 500], [False, True, True]),
        ([0, 19000, 19001], [900, 500, 500], [False, True, True]),
        ([18900, 19000, 19001], [1, 500, 500], [False, True, True]),
        ([18900, 19000, 19001], [500, 500, 500], [True, True, True]),
        ([19000, 19001, 47000], [500, 500, 1], [True, True, False]),
        ([18000, 18090, 18180], [1, 1, 1], [True, True, True]),
    ],
    ids=["epoch", "placeholder", "early row", "pause", "future", "quarterly"],
)
def test_stray_dates(days, row_counts, expected):
    assert (
        get_dated_mask(np.array(days, float) * DAY_SECONDS, np.array(row_counts), DAY_SECONDS).tolist()
        == expected
    )
