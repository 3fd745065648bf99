"""Production's row counts and fingerprints, by time bucket."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from driftline.config.fingerprints import hash_text
from driftline.errors import MonitorDataError
from driftline.planning.history import History, StoredWindow
from driftline.planning.retention import WindowRows, find_retention_start
from driftline.planning.schedule import Schedule, shift_times
from driftline.planning.stray_dates import get_dated_mask
from driftline.statistics.arrays import Floats, Ints, Mask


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
    # Sums of the lowest hash in each group of rows, which copies of a row do not change.
    distinct_hash_sums: Ints
    copies_per_row: Floats

    def add_inherited(self, all_versions: BucketTotals, ranges: Sequence[range]) -> BucketTotals:
        """Return a version's totals with the row counts of all versions in `ranges`, where it has no rows."""
        rows = np.flatnonzero(get_range_mask(all_versions.buckets, ranges))
        order = np.argsort(np.append(self.buckets, all_versions.buckets[rows]))
        # Fingerprints and label counts cover the version's own rows.
        added = {
            name: values[rows] * (name in ("buckets", "row_counts", "first_times", "copies_per_row"))
            for name, values in vars(all_versions).items()
        }
        return BucketTotals(
            **{name: np.append(values, added[name])[order] for name, values in vars(self).items()}
        )


def get_range_mask(buckets: Floats | Ints, ranges: Sequence[range]) -> Mask:
    """Return which buckets are in one of `ranges`, which are sorted and disjoint."""
    bounds = [bound for each in ranges for bound in (each.start, each.stop)]
    is_inside: Mask = np.searchsorted(bounds, buckets, "right") % 2 == 1
    return is_inside


def list_inherited_buckets(schedule: Schedule, own: Ints, all_versions: Ints) -> tuple[range, ...]:
    """Return the buckets of the other versions before each time that a version starts with no baseline.

    A window that holds the version's earlier rows never reaches them.
    """
    assert schedule.previous
    span = schedule.buckets_per_window + (3 if schedule.window.months else 0)
    min_gap = span + schedule.previous.mean_seconds // schedule.bucket_seconds
    returns = np.flatnonzero(np.diff(own) > min_gap).tolist()
    bounds = [(all_versions.min(initial=own[0]), own[0]), *((own[i] + span, own[i + 1]) for i in returns)]
    ranges = (range(int(start), int(stop)) for start, stop in bounds)
    return tuple(each for each in ranges if get_range_mask(all_versions, [each]).any())


class ProductionVolume:
    """Answers questions about ranges of buckets, and holds the windows of the schedule that have ended."""

    def __init__(
        self,
        schedule: Schedule,
        totals: BucketTotals,
        history: History,
        lookback_start: int | None,
        comparable: Sequence[StoredWindow],
        inherited: Sequence[range] = (),
    ) -> None:
        """`comparable` has the stored windows that counted the same production rows as this run."""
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
        row_counts = totals.row_counts[is_dated]
        # Sums wrap around, which leaves the difference of two of them intact.
        self._rows_before = np.append(0, row_counts.cumsum())
        self._own_rows_before = np.append(0, (row_counts * ~get_range_mask(self.buckets, inherited)).cumsum())
        (
            self._labelled_before,
            self._hashes_before,
            self._label_hashes_before,
            self._distinct_hashes_before,
        ) = (
            np.append(0, counts[is_dated].cumsum())
            for counts in (
                totals.labelled_counts,
                totals.hash_sums,
                totals.label_hash_sums,
                totals.distinct_hash_sums,
            )
        )
        self.dated_rows = int(self._own_rows_before[-1])
        self._missing_hash_sums = totals.missing_hash_sums[is_dated]
        self.copies_per_row = totals.copies_per_row[is_dated]

        # Before `read_start`, where rows are not read or have been purged, stored windows stand in for them.
        self.read_start = self._find_retention_start(comparable, lookback_start) or lookback_start
        newest_end = schedule.list_windows(math.inf, schedule.as_of)[1][-1:]
        unread = [
            each
            for each in history.windows.values()
            if each.start < (self.read_start or -math.inf) and each.end not in newest_end
        ]
        unread_times = np.array([each.first_row_time for each in unread if each.first_row_time is not None])
        self.occupied_buckets = np.union1d(self.buckets, schedule.get_buckets(unread_times).astype(np.int64))
        first_time = min([*self._first_times[:1], *unread_times], default=math.inf)
        self.starts, self.ends = schedule.list_windows(first_time, schedule.as_of)
        self.first_buckets, self.last_buckets = (
            (edges - schedule.origin) // schedule.bucket_seconds * schedule.has_time
            for edges in (self.starts, self.ends - 1)
        )
        # A version's first windows begin with its own rows, and its baseline ends there.
        for each in inherited:
            self.first_buckets[(self.first_buckets < each.stop) & (self.last_buckets >= each.stop)] = (
                each.stop
            )
        self.is_read = self.starts >= (self.read_start or -math.inf)
        self.is_read[-1:] = True
        # A window's scores depend on the buckets from here to its last.
        self.input_first_buckets: Ints = self.first_buckets
        if schedule.previous:
            own_starts = schedule.origin + self.first_buckets * schedule.bucket_seconds
            baseline_starts = shift_times(own_starts, schedule.previous, -1)
            self.input_first_buckets = (baseline_starts - schedule.origin) // schedule.bucket_seconds
        start, stop = self.buckets.searchsorted([self.first_buckets, self.last_buckets + 1])
        self.sizes: Ints = self._own_rows_before[stop] - self._own_rows_before[start]
        self.labelled_sizes: Ints = self._labelled_before[stop] - self._labelled_before[start]
        unread_ends = self.ends[~self.is_read].tolist()
        stored_sizes = {each.end: each.production_rows for each in unread}
        self.sizes[~self.is_read] = [stored_sizes.get(end, 0) for end in unread_ends]
        stored_labelled_sizes = {each.end: each.labelled_rows or 0 for each in unread}
        self.labelled_sizes[~self.is_read] = [stored_labelled_sizes.get(end, 0) for end in unread_ends]
        self.sizes_with_inherited: Ints = np.maximum(
            self.sizes, self._rows_before[stop] - self._rows_before[start]
        )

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

    def compute_distinct_rows_id(self, index: int) -> str:
        """Return a fingerprint of a window's rows that does not depend on how often each is repeated."""
        return self._compute_distinct_id(self._locate_window(index))

    def may_have_lost_baseline(self, index: int) -> bool:
        """Return whether a purge can have reached the rolling baseline of the window at `index`."""
        first = int(self.input_first_buckets[index])
        return self.schedule.previous is not None and (
            not self._own_rows_before[self._locate_inputs(index)[0]]
            or self.schedule.get_bucket_start(first) < (self.read_start or -math.inf)
        )

    def _find_retention_start(self, stored: Sequence[StoredWindow], lookback_start: int | None) -> int | None:
        schedule, windows = self.schedule, []
        for each in sorted(stored, key=lambda window: window.end) if schedule.has_time else ():
            first, remainder = divmod(each.start - schedule.origin, schedule.bucket_seconds)
            is_aligned = not remainder and not (each.end - each.start) % schedule.bucket_seconds
            if each.production_rows and is_aligned and each.start >= (lookback_start or -math.inf):
                stop_bucket = (each.end - schedule.origin) // schedule.bucket_seconds
                start, stop = self.buckets.searchsorted([first, stop_bucket]).tolist()
                preceding_count, through_count = self._own_rows_before[[start, stop]].tolist()
                # The first of the version's own buckets.
                own_start = int(self._own_rows_before.searchsorted(preceding_count, "right")) - 1
                first_time = float(self._first_times[own_start]) if through_count > preceding_count else None
                distinct_id = self._compute_distinct_id((start, stop))
                copies = float(self.copies_per_row[start:stop].max(initial=1))
                windows.append(
                    WindowRows(
                        each,
                        through_count - preceding_count,
                        preceding_count,
                        first_time,
                        distinct_id,
                        copies,
                    )
                )
        return find_retention_start(windows, schedule.bucket_seconds)

    def _compute_distinct_id(self, bounds: tuple[int, int]) -> str:
        before, through = self._distinct_hashes_before[list(bounds)].tolist()
        return hash_text(str((through - before) % 2**64))

    def _compute_id(self, bounds: tuple[int, int], hashes_before: Ints, method: str) -> str:
        start, stop = bounds
        row_count = self._own_rows_before[stop] - self._own_rows_before[start]
        hash_sum = (int(hashes_before[stop]) - int(hashes_before[start])) % 2**64
        return f"{hash_text(method, 6)}-{hash_text(f'{row_count}:{hash_sum}')}"

    def _locate_window(self, index: int) -> tuple[int, int]:
        start, stop = self.buckets.searchsorted([self.first_buckets[index], self.last_buckets[index] + 1])
        return int(start), int(stop)

    def _locate_inputs(self, index: int) -> tuple[int, int]:
        return int(self.buckets.searchsorted(self.input_first_buckets[index])), self._locate_window(index)[1]
