"""What earlier runs stored about a monitor."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime


@dataclass(frozen=True)
class StoredWindow:
    """A row of drift_summary, with what drift_features says about its window. Times are local seconds."""

    start: int
    end: int
    status: str
    first_row_time: float | None
    reference_rows: int
    production_rows: int
    labelled_rows: int | None
    production_id: str
    reference_id: str
    settings_id: str
    # Both are NULL in format 1.
    rows_id: str | None
    labels_id: str | None
    # NULL in formats 1 and 2.
    distinct_rows_id: str | None
    auc_alert_threshold: float | None
    number_of_alerts: int
    # Whether one of its alerts keeps it out of a rolling baseline until the fault has ended.
    requires_recovery: bool
    # The lowercase names of the watched features that production lacked.
    absent_features: frozenset[str]
    # False if a run was interrupted between writing drift_features and drift_summary.
    is_complete: bool
    # From drift_performance. NULL without metrics, and in format 1.
    is_provisional: bool | None = None


@dataclass(frozen=True)
class StoredColumn:
    """A row of drift_columns."""

    name: str
    is_watched_feature: bool
    # Whether an earlier run gave it a verdict.
    was_checked: bool
    is_lost: bool
    # Whether it is a feature whose absence from production raises no alert.
    is_optional: bool
    production_type: str | None
    previous_production_type: str | None
    changed_at: datetime | None


@dataclass(frozen=True)
class History:
    """Windows are keyed by their end, and columns by their lowercase name."""

    windows: dict[int, StoredWindow] = field(default_factory=dict)
    columns: dict[str, StoredColumn] = field(default_factory=dict)
    has_interrupted_rebuild: bool = False

    def inherit_columns(self, others: Iterable[History], shares_reference: bool) -> History:
        """Return the history of a new version, with the columns of the one that served last.

        A version with a reference of its own may leave a feature empty there, and so has not lost it.
        """
        if self.columns:
            return self
        newest = max(
            (each for each in others if each.columns),
            key=lambda each: max(each.windows, default=0),
            default=self,
        )
        return replace(
            self,
            columns={
                key: replace(column, was_checked=column.was_checked and shares_reference)
                for key, column in newest.columns.items()
            },
        )
