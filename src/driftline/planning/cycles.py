"""Detects features that only restate the calendar, and the length of their cycles."""

import re

import numpy as np

from driftline.config.durations import DAY_SECONDS
from driftline.statistics.arrays import Floats

# The cycle of a feature that never repeats, such as a year or a counter.
ENDLESS_CYCLE_DAYS = 1e9
# For each part of a date: the days in its cycle, and a pattern of the column names that mean it.
DATE_PARTS = {
    "year": (ENDLESS_CYCLE_DAYS, "year|yr"),
    "month": (365, "month|mnth|monthofyear|monthname|season"),
    "quarter": (365, "quarter|qtr"),
    "week": (365, "week|weekofyear|isoweek"),
    "day_of_year": (365, "dayofyear|doy"),
    "day": (31, "day|dayofmonth"),
    "day_of_week": (7, "dayofweek|weekday|dow|dayname|isweekend|weekend"),
    "hour": (1, "hour|hr|hourofday"),
}
MIN_DATED_ROWS = 50
# A feature that correlates this well with time is a clock.
MIN_CLOCK_CORRELATION = 0.999
# Seasons and time zones cut across date parts, so a part need only predict the value in this share of rows.
MIN_PREDICTED_SHARE = 0.6
# Without times, a column named like a year is the current year if it has at most this many values.
MAX_CURRENT_YEARS = 5


def extract_date_parts(seconds: Floats) -> dict[str, Floats]:
    """Return each of DATE_PARTS for each local time. Monday is day 0 of the week."""
    days = seconds.astype("datetime64[s]").astype("datetime64[D]")
    months, day_of_week = days.astype("datetime64[M]"), (days.astype(int) + 3) % 7
    thursdays = days + (3 - day_of_week).astype("timedelta64[D]")
    parts = {
        "year": days.astype("datetime64[Y]").astype(int) + 1970,
        "month": months.astype(int) % 12 + 1,
        "quarter": months.astype(int) % 12 // 3 + 1,
        "week": (thursdays - thursdays.astype("datetime64[Y]")).astype(int) // 7 + 1,
        "day_of_year": (days - days.astype("datetime64[Y]")).astype(int) + 1,
        "day": (days - months).astype(int) + 1,
        "day_of_week": day_of_week,
        "hour": seconds % DAY_SECONDS // 3600,
    }
    return {name: part.astype(np.float64) for name, part in parts.items()}


class CycleDetector:
    """Compares features with the date parts of the same sampled rows."""

    def __init__(self, seconds: Floats) -> None:
        self.is_dated = ~np.isnan(seconds)
        self.seconds = seconds[self.is_dated]
        self.parts = extract_date_parts(self.seconds)

    def find_cycle_days(self, name: str, values: Floats, is_number: bool) -> float | None:
        """Return the days in the feature's cycle, or None if it does not follow the calendar."""
        letters = re.sub(r"[\W_]", "", name).lower()
        for part, (days, names) in DATE_PARTS.items():
            if re.fullmatch(f"({names})(sin|cos|num|number)?", letters) and self._is_predicted(part, values):
                return days
        values = values[self.is_dated]
        if not is_number or len(values) < MIN_DATED_ROWS or not (np.abs(values) <= 1e150).all():
            return None
        for part, (days, _) in DATE_PARTS.items():
            offsets = values - self.parts[part]
            # Numbering may start at 0 or 1. A near-constant would match by chance, unless it is the year.
            if np.ptp(offsets) == 0 and abs(offsets[0]) <= 1 and (np.ptp(values) > 2 or part == "year"):
                return days
        is_clock = (
            np.ptp(self.seconds) > DAY_SECONDS
            and np.ptp(values) > 0
            and np.corrcoef(values, self.seconds)[0, 1] > MIN_CLOCK_CORRELATION
        )
        return ENDLESS_CYCLE_DAYS if is_clock else None

    def _is_predicted(self, part: str, values: Floats) -> bool:
        """A name is not sufficient: `year` may be the year in which a car was built."""
        if not self.is_dated.any():
            return part != "year" or len(np.unique(values)) <= MAX_CURRENT_YEARS
        parts, labels = (
            np.unique(each, return_inverse=True)[1] for each in (self.parts[part], values[self.is_dated])
        )
        counts = np.zeros((parts.max() + 1, labels.max() + 1), int)
        np.add.at(counts, (parts, labels), 1)
        return bool(counts.max(axis=1).sum() > MIN_PREDICTED_SHARE * len(parts))
