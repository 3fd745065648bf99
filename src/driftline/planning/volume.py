"""Production's row counts and fingerprints, by time bucket."""

import math
from dataclasses import dataclass

import numpy as np

from driftline.config.fingerprints import hash_text
from driftline.errors import MonitorDataError
from driftline.planning.history import History
from driftline.planning.schedule import Schedule, shift_times
from driftline.planning.stray_dates import get_dated_mask
from driftline.statistics.arrays import Floats, Ints


@dataclass(frozen=True)
class BucketTotals:
    """One element per bucket that has rows, in order. Rows with no readable time have a NaN bucket, last."""

    buckets: Floats
    row_counts: Ints
    labelled_counts: Ints
    hash_sums: Ints
    label_hash_sums: Ints
    first_times: Floats
    # Sums of hashes of which left-out columns are missing.
    missing_hash_sums: Ints


class ProductionVolume:
    """Answers questions about ranges of buckets, and holds the windows of the schedule that have ended."""

    def __init__(
        self, schedule: Schedule, totals: BucketTotals, history: History, lookback_start: int | None
    ) -> None:
        self.schedule = schedule
        is_dated = ~np.isnan(totals.buckets)
        if schedule.has_time:
            is_dated[is_dated] = get_dated_mask(
                totals.first_times[is_dated], totals.row_counts[is_dated], schedule.window.mean_seconds
            )
        self.undated_rows = int(totals.row_counts[~is_dated].sum())
        if self.undated_rows and not is_dated.any() and lookback_start is None:
            raise MonitorDataError(
                "no production row has a readable time. time_column must hold dates, timestamps or ISO text."
            )
        self.buckets = totals.buckets[is_dated].astype(np.int64)
        self._first_times = totals.first_times[is_dated]
        # Sums wrap around, which leaves the difference of two of them intact.
        self._rows_before, self._labelled_before, self._hashes_before, self._label_hashes_before = (
            np.concatenate([[0], counts[is_dated].cumsum()])
            for counts in (
                totals.row_counts,
                totals.labelled_counts,
                totals.hash_sums,
                totals.label_hash_sums,
            )
        )
        self.dated_rows = int(self._rows_before[-1])
        self._missing_hash_sums = totals.missing_hash_sums[is_dated]

        # Before `lookback_start`, the stored windows stand in for the rows.
        unread = [each for each in history.windows.values() if each.start < (lookback_start or -math.inf)]
        unread_times = np.array([each.first_row_time for each in unread if each.first_row_time is not None])
        self.occupied_buckets = np.union1d(self.buckets, schedule.get_buckets(unread_times).astype(np.int64))
        first_time = min([*self._first_times[:1], *unread_times], default=math.inf)
        self.starts, self.ends = schedule.list_windows(first_time, schedule.as_of)
        self.first_buckets, self.last_buckets = (
            (edges - schedule.origin) // schedule.bucket_seconds * schedule.has_time
            for edges in (self.starts, self.ends - 1)
        )
        self.is_read = self.starts >= (lookback_start or -math.inf)
        # A window's scores depend on the buckets from here to its last.
        self.input_first_buckets: Ints = self.first_buckets
        if schedule.previous:
            baseline_starts = shift_times(self.starts, schedule.previous, -1)
            self.input_first_buckets = (baseline_starts - schedule.origin) // schedule.bucket_seconds
        stored_sizes = {each.end: each.production_rows for each in unread}
        start, stop = self.buckets.searchsorted([self.first_buckets, self.last_buckets + 1])
        self.sizes: Ints = self._rows_before[stop] - self._rows_before[start]
        self.labelled_sizes: Ints = self._labelled_before[stop] - self._labelled_before[start]
        unread_ends = self.ends[~self.is_read].tolist()
        self.sizes[~self.is_read] = [stored_sizes.get(end, 0) for end in unread_ends]
        stored_labelled_sizes = {each.end: each.labelled_rows or 0 for each in unread}
        self.labelled_sizes[~self.is_read] = [stored_labelled_sizes.get(end, 0) for end in unread_ends]

    def count_rows(self, buckets: Ints) -> Ints:
        """Return the number of rows in each of these buckets."""
        start, stop = self.buckets.searchsorted([buckets, buckets + 1])
        counts: Ints = self._rows_before[stop] - self._rows_before[start]
        return counts

    def find_baseline(self, index: int) -> range:
        """Return the buckets of a window's rolling baseline: none until the log covers all of it."""
        first, stop = int(self.input_first_buckets[index]), int(self.first_buckets[index])
        is_covered = len(self.occupied_buckets) > 0 and self.occupied_buckets[0] <= first
        return range(first if is_covered else stop, stop)

    def compute_rows_id(self, index: int, engine_version: str) -> str:
        """Return the fingerprint of a window's rows and its rolling baseline's. Its prefix names the hash."""
        return self._compute_id(self._locate_inputs(index), self._hashes_before, engine_version)

    def compute_labels_id(self, index: int, column_names: str) -> str:
        """Return the fingerprint of a window's outcomes. Its prefix identifies the columns."""
        return self._compute_id(self._locate_window(index), self._label_hashes_before, column_names.lower())

    def summarize_through(self, last_bucket: int) -> list[int]:
        """Return counts and hashes that change if an undated row, or a row up to `last_bucket`, changes."""
        stop = self.buckets.searchsorted(last_bucket + 1)
        sums = self._rows_before[stop], self._hashes_before[stop], self._missing_hash_sums[:stop].sum()
        # An alert on undated rows depends on their share of all rows.
        return [*map(int, sums), self.undated_rows, self.undated_rows and self.dated_rows]

    def get_extent(self, index: int) -> tuple[float | None, int]:
        """Return the time of a window's first row, and the number of buckets from there to its last row."""
        start, stop = self._locate_window(index)
        if start == stop or not self.schedule.has_time:
            return None, 1
        return float(self._first_times[start]), int(self.buckets[stop - 1] - self.buckets[start] + 1)

    def holds_oldest_rows(self, index: int) -> bool:
        """Return whether no row precedes the window at `index`, as when a retention policy has reached it."""
        return self.schedule.has_time and self._locate_window(index)[0] == 0

    def has_oldest_baseline(self, index: int) -> bool:
        """Return whether no row precedes the rolling baseline of the window at `index`."""
        return self.schedule.previous is not None and self._locate_inputs(index)[0] == 0

    def _compute_id(self, bounds: tuple[int, int], hashes_before: Ints, method: str) -> str:
        start, stop = bounds
        row_count = self._rows_before[stop] - self._rows_before[start]
        hash_sum = (int(hashes_before[stop]) - int(hashes_before[start])) % 2**64
        return f"{hash_text(method, 6)}-{hash_text(f'{row_count}:{hash_sum}')}"

    def _locate_window(self, index: int) -> tuple[int, int]:
        start, stop = self.buckets.searchsorted([self.first_buckets[index], self.last_buckets[index] + 1])
        return int(start), int(stop)

    def _locate_inputs(self, index: int) -> tuple[int, int]:
        return int(self.buckets.searchsorted(self.input_first_buckets[index])), self._locate_window(index)[1]
