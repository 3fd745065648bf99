"""Detects placeholder and mistyped times, such as 1970-01-01 or 2099-12-31."""

import time

import numpy as np

from driftline.config.durations import DAY_SECONDS, YEAR_SECONDS
from driftline.statistics.arrays import Floats, Ints, Mask

# Earlier times, such as 0001-01-01, are always placeholders.
YEAR_1000_SECONDS = -30_610_224_000
# Leading rows are stray if a gap separates them from the rest, and they are at most this share of all rows.
MAX_STRAY_SHARE = 0.001
# The gap is at least 30 days, and long for the monitor's window and for the feed's own median gap.
MIN_GAP_SECONDS = 30 * DAY_SECONDS
MIN_GAP_RATIO = 4
# After this gap a single time bucket is a placeholder, however many rows it has.
PLACEHOLDER_GAP_SECONDS = 5 * YEAR_SECONDS


def get_dated_mask(bucket_seconds: Floats, row_counts: Ints, window_seconds: float) -> Mask:
    """Return False for each time bucket whose rows count as undated. `bucket_seconds` is sorted."""
    is_dated = (bucket_seconds >= YEAR_1000_SECONDS) & (bucket_seconds <= time.time() + YEAR_SECONDS)
    indexes = np.flatnonzero(is_dated)
    if len(indexes) < 2:
        return is_dated
    gaps = np.diff(bucket_seconds[indexes])
    rows_through = row_counts[indexes].cumsum()
    typical_gap = float(np.quantile(gaps, 0.5, method="lower"))
    is_long_gap = gaps > max(MIN_GAP_SECONDS, MIN_GAP_RATIO * max(window_seconds, typical_gap))
    is_boundary = is_long_gap & (rows_through[:-1] <= max(1, MAX_STRAY_SHARE * rows_through[-1]))
    is_boundary |= np.logical_and.accumulate(gaps > PLACEHOLDER_GAP_SECONDS)
    is_dated[indexes[: np.flatnonzero(is_boundary).max(initial=-1) + 1]] = False
    return is_dated
