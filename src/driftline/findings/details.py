"""The facts of each kind of alert on the data. A value of a feature is None where it is masked."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self

from driftline.findings.alerts import Details

type ShiftPeriod = Literal["window", "accumulated", "jump", "trend"]


@dataclass(frozen=True)
class Change:
    """One statistic before and after. `value` is the category, or the number that a share is above."""

    statistic: Literal["median", "share_above", "category_share", "within_cells"]
    before: float | None
    after: float | None
    value: float | str | None = None

    def mask_values(self) -> Self:
        """Return the change without any value of its feature."""
        if self.statistic == "median":
            return replace(self, before=None, after=None)
        return replace(self, value=None)


@dataclass(frozen=True)
class DistributionShift(Details):
    """A distance past its threshold: in the window, over several, from the preceding one, or in a trend."""

    period: ShiftPeriod
    distance: float
    threshold: float
    change: Change

    @property
    def effect_size(self) -> float:
        return self.distance

    def mask_values(self) -> Self:
        return replace(self, change=self.change.mask_values())


@dataclass(frozen=True)
class ShareChange(Details):
    """The share of the rows that a rule measures, in the window and in the reference."""

    share: float
    expected_share: float
    # A category, or a number as text, which may be infinite.
    value: str | None = None
    is_category: bool = False
    change: Change | None = None
    # What makes a text or an embedding invalid.
    defect: str | None = None

    @property
    def effect_size(self) -> float:
        return abs(self.share - self.expected_share)

    def mask_values(self) -> Self:
        return replace(self, value=None, change=self.change and self.change.mask_values())


@dataclass(frozen=True)
class ContentChange(Details):
    """The share of the texts or embeddings that are unlike the reference, and their typical words."""

    share: float
    words: tuple[str, ...] = ()

    @property
    def effect_size(self) -> float:
        return self.share

    def mask_values(self) -> Self:
        return replace(self, words=())


@dataclass(frozen=True)
class MissingColumn(Details):
    """A column of the reference that production lacks."""

    was_in_production: bool


@dataclass(frozen=True)
class NewColumn(Details):
    """A column that has appeared in production."""


@dataclass(frozen=True)
class TypeChange(Details):
    """A column's SQL type in production."""

    previous_type: str
    current_type: str


@dataclass(frozen=True)
class LostFeature(Details):
    """A feature that was checked before, and is now left out for `reason`."""

    reason: str


@dataclass(frozen=True)
class TooFewRows(Details):
    """A side with under `min_rows` rows, or values of the alert's feature."""

    side: Literal["reference", "window"]
    count: int
    min_rows: int


@dataclass(frozen=True)
class UnreferencedVersion(Details):
    """The window's rows of a version that the reference lacks. The alert's segment is that version."""

    row_count: int


@dataclass(frozen=True)
class NoRows(Details):
    """A feed that has stopped. `since` is None if it has never had rows."""

    since: datetime | None


@dataclass(frozen=True)
class EmptySegment(Details):
    """A segment with no rows."""

    expected_row_count: float


@dataclass(frozen=True)
class UnusualVolume(Details):
    """The window's row count, and the median of comparable windows."""

    row_count: int
    expected_row_count: float


@dataclass(frozen=True)
class UndatedRows(Details):
    """Production's rows with no readable time."""

    row_count: int


@dataclass(frozen=True)
class AdversarialShift(Details):
    """The classifier's AUC, and the features that it relies on most."""

    auc: float
    drivers: tuple[str, ...]


@dataclass(frozen=True)
class RelationshipChange(Details):
    """The rank correlation of two features, in the window and in the history."""

    features: tuple[str, str]
    correlation: float
    expected_correlation: float

    @property
    def effect_size(self) -> float:
        return abs(self.correlation - self.expected_correlation)


@dataclass(frozen=True)
class MonitorFailure(Details):
    """The error of a failed run."""

    error: str


@dataclass(frozen=True)
class Unrecorded(Details):
    """Stands for the details of an alert on a column that an earlier release stored as a sentence only."""
