"""Sample sizes, and the sampled rows of a side."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from driftline.statistics.arrays import Floats, Ints, Mask

# The classifier takes at most this many rows from each side, where its AUC has a standard error under 0.01.
CLASSIFIER_ROWS = 5000
# Each production bucket is sampled a tenth above that, so that chance rarely leaves a window short.
PRODUCTION_ROWS_PER_BUCKET = CLASSIFIER_ROWS + CLASSIFIER_ROWS // 10
# The reference's sample has about this many rows for each of its own windows, or 4 times that with segments.
REFERENCE_ROWS_PER_WINDOW = 2000
SEGMENTED_FACTOR = 4
MIN_REFERENCE_ROWS, MAX_REFERENCE_ROWS = 25_000, 400_000
# A wide table's sample is bounded by its number of values, down to a minimum number of rows.
MAX_SAMPLE_VALUES, MIN_WIDE_ROWS = 8_000_000, 6000
# Production's history is sampled in every run, so it has this fraction of the reference's largest sample.
HISTORY_FRACTION = 0.5
# The content classifier's limits: texts or embeddings per side, and characters per text.
CONTENT_ROWS, CONTENT_LENGTH = 2000, 2000
CONTENT_ROWS_PER_BUCKET = CONTENT_ROWS + CONTENT_ROWS // 10
# The reference gives more, so that its own windows can be scored too.
REFERENCE_CONTENT_ROWS = 4 * CONTENT_ROWS
# The number of rows whose text is profiled.
PROFILED_ROWS = 3000


@dataclass(frozen=True)
class ReferenceSampling:
    """The shares of rows to sample, to profile and to classify by content, and a typical row's copies."""

    rate: float
    profile_rate: float
    content_rate: float
    copies_per_row: float


def plan_reference_sampling(
    row_count: int, window_count: float, column_count: int, has_segments: bool, copies_per_row: float
) -> ReferenceSampling:
    """Return the sampling of a reference that spans `window_count` windows."""
    size = window_count * REFERENCE_ROWS_PER_WINDOW * (SEGMENTED_FACTOR if has_segments else 1)
    size = min(max(size, MIN_REFERENCE_ROWS), _compute_max_size(column_count))
    return ReferenceSampling(
        min(size / row_count, 1),
        PROFILED_ROWS / row_count,
        min(REFERENCE_CONTENT_ROWS / row_count, 1),
        round(copies_per_row, 3),
    )


def _compute_max_size(column_count: int) -> float:
    return min(MAX_REFERENCE_ROWS, max(MAX_SAMPLE_VALUES / max(column_count, 1), MIN_WIDE_ROWS))


def count_history_rows(bucket_count: int, column_count: int, has_segments: bool) -> int:
    """Return the number of rows to sample from each bucket of a history of production."""
    size = _compute_max_size(column_count)
    size *= 1 if has_segments else HISTORY_FRACTION
    return min(math.ceil(size / max(bucket_count, 1)), PRODUCTION_ROWS_PER_BUCKET)


@dataclass(frozen=True)
class Sample:
    """Rows in the order of their draws, so that any prefix is a random sample too.

    `values` has one column per column index: a number, a category's hash, or NaN where missing.
    """

    seconds: Floats
    draws: Floats
    values: Floats

    @cached_property
    def time_order(self) -> tuple[Ints, Floats]:
        """The rows' indexes in the order of their times, and those times."""
        order = np.argsort(self.seconds)
        return order, self.seconds[order]

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, rows: slice | Mask | Ints) -> Self:
        return type(self)(self.seconds[rows], self.draws[rows], self.values[rows])
