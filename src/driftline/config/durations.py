"""Durations and local times. A local time is a number of seconds since 1970 in the monitor's time zone."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from driftline.config.time_zones import load_zone

DAY_SECONDS = 86_400
YEAR_DAYS = 365.25
YEAR_SECONDS = YEAR_DAYS * DAY_SECONDS
UNIT_SECONDS = {"hour": 3600, "day": DAY_SECONDS, "week": 7 * DAY_SECONDS}
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Duration:
    """A number of calendar months or of seconds. The other field is zero."""

    months: int = 0
    seconds: int = 0

    @property
    def mean_seconds(self) -> int:
        """The length in seconds. Months count as their mean length, rounded to whole days."""
        return self.seconds or round(self.months * YEAR_DAYS / 12) * DAY_SECONDS


def parse_duration(value: object) -> Duration:
    """Parse text such as '7 days', or raise ValueError."""
    match = re.fullmatch(r"([1-9]\d{0,3})\s*(hour|day|week|month)s?", str(value).strip().lower())
    if not match:
        raise ValueError("must be a number of hours, days, weeks or months, such as '7 days'")
    count, unit = int(match[1]), match[2]
    return Duration(months=count) if unit == "month" else Duration(seconds=count * UNIT_SECONDS[unit])


def parse_timestamp(value: str | date) -> datetime:
    """Parse an ISO 8601 date or time, or raise ValueError."""
    try:
        return datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError("must be a date or a time, such as 2024-03-01 or '2024-03-01 09:00:00'") from None


def to_local_seconds(moment: datetime, timezone: str = "UTC") -> int:
    """Return `moment` as a local time. A time without an offset is already in `timezone`."""
    if moment.tzinfo:
        moment = moment.astimezone(load_zone(timezone)).replace(tzinfo=None)
    return int((moment - EPOCH).total_seconds())


def to_datetime(seconds: float) -> datetime:
    """Return a local time as a naive datetime."""
    return EPOCH + timedelta(seconds=float(seconds))
