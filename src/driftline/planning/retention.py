"""Tells a purge of production's oldest rows from a correction, so that a purge changes no stored window."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from driftline.planning.history import StoredWindow

# A purged window keeps under this share of its rows. Removing one copy of each row keeps a half.
MAX_REMNANT_SHARE = 0.45
# Columns with few values keep the same distinct rows after a purge too. Deduplication is recognised only if
# it leaves this many rows, and a typical one has fewer copies than this.
MIN_DISTINCT_ROWS, MAX_COPIES_PER_ROW = 50, 1.5


@dataclass(frozen=True)
class WindowRows:
    """A stored window that had rows, and what production has of it now."""

    stored: StoredWindow
    row_count: int
    # Production's rows before the window.
    preceding_row_count: int
    first_row_time: float | None
    distinct_rows_id: str
    copies_per_row: float

    def has_lost_rows(self, bucket_seconds: int) -> bool:
        """Return whether rows are gone that were not copies of the remaining ones."""
        stored = self.stored
        delay = (self.first_row_time or 0) - (stored.first_row_time or 0)
        is_deduplicated = (
            self.distinct_rows_id == stored.distinct_rows_id
            and delay < 1
            and self.row_count >= MIN_DISTINCT_ROWS
            and self.copies_per_row < MAX_COPIES_PER_ROW
        )
        return not is_deduplicated and (self.row_count < stored.production_rows or delay >= bucket_seconds)


def find_retention_start(windows: Sequence[WindowRows], bucket_seconds: int) -> int | None:
    """Return the time before which stored windows start that a purge has reached, or None if it has none.

    A window was purged if it has lost rows, and only remnants are left of the windows before it.
    """
    has_lost_rows = np.array([window.has_lost_rows(bucket_seconds) for window in windows], bool)
    if not has_lost_rows.any():
        return None
    ends, stored_counts, row_counts = np.array(
        [(window.stored.end, window.stored.production_rows, window.row_count) for window in windows]
    ).T
    is_remnant = has_lost_rows & (row_counts < MAX_REMNANT_SHARE * stored_counts)
    is_remnant &= row_counts.cumsum() < MAX_REMNANT_SHARE * stored_counts.cumsum()
    for index in np.flatnonzero(has_lost_rows)[::-1].tolist():
        window = windows[index]
        preceding = int(ends.searchsorted(window.stored.start, "right")) - 1
        if (
            is_remnant[preceding]
            if preceding >= 0
            else window.preceding_row_count < MAX_REMNANT_SHARE * stored_counts[index]
        ):
            return window.stored.start + 1
    return None
