"""The limits that a monitor must stay within."""

from dataclasses import dataclass

from driftline.errors import MonitorDataError


@dataclass(frozen=True)
class Limit:
    """A maximum count, and what to do about exceeding it."""

    maximum: int
    fix: str

    def check_count(self, count: int, description: str) -> None:
        """Raise MonitorDataError if `count` exceeds the maximum."""
        if count > self.maximum:
            raise MonitorDataError(f"{count} {description} is past the limit of {self.maximum}. {self.fix}")


FEATURE_LIMIT = Limit(5_000, "Use `features` or `exclude`, or split the monitor.")
CATEGORY_LIMIT = Limit(5_000_000, "Group them in a model, or exclude the column.")
SEGMENT_LIMIT = Limit(1_000, "Segment by a coarser column.")
WINDOW_LIMIT = Limit(
    100_000, "Backfill in steps with `drift_as_of`, or set a later `start` or a longer `every`."
)
VERSION_LIMIT = Limit(100, "Set `lookback`, or leave old versions out with `production_where`.")
DIMENSION_LIMIT = Limit(4_096, "Reduce the dimensions in a model.")
