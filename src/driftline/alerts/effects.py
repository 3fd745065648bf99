"""Measures of a fault in a window, from its counts by cell and the reference's."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftline.statistics.arrays import Floats, Mask
from driftline.statistics.tasks import MAX_MAGNITUDE

# Values outside the reference's range by more than this share of its width are out of range.
RANGE_MARGIN = 0.25
# A rare event has changed when its share has grown or shrunk by this factor.
RARE_EVENT_RATIO = 3
MAX_SINGLETON_SHARE = 0.02
# A value that fills this share of a window is stuck, unless the reference's windows have come as near.
STUCK_SHARE = 0.95
# With fewer distinct values, a reference's standard deviation does not bound its tails.
MIN_DISTINCT_VALUES = 20


@dataclass(frozen=True)
class Effect:
    """The share of a window that is affected, and the share that the reference leads to expect."""

    share: float
    expected: float
    # The cell that shows it best, and the number of cells that were searched for that one.
    cell_index: int | None = None
    search_count: int = 1

    @property
    def size(self) -> float:
        """The difference between the two shares."""
        return abs(self.share - self.expected)

    @property
    def affects_all_rows(self) -> bool:
        """Whether it affects the whole window, and less than half of the reference."""
        return self.share == 1 and self.expected < 0.5

    @property
    def relative_floor(self) -> float:
        """The size at which the rarer outcome has doubled or halved."""
        return min(self.share, self.expected, 1 - self.share, 1 - self.expected)


@dataclass(frozen=True)
class CellCounts:
    """A window's and the reference's rows, cell by cell. `values` has one value from each cell."""

    window: Floats
    reference: Floats
    values: Floats

    @cached_property
    def is_seen(self) -> Mask:
        """Whether the reference occupies each cell."""
        return self.reference > 0

    @cached_property
    def shares(self) -> tuple[Floats, Floats]:
        """The window's share and the reference's, in each cell."""
        return self.window / self.window.sum(), self.reference / self.reference.sum()

    @cached_property
    def reference_range(self) -> tuple[float, float]:
        """The reference's lowest and highest cell."""
        seen = self.values[self.is_seen]
        return float(seen[0]), float(seen[-1])

    @cached_property
    def plausible_range(self) -> tuple[float, float]:
        """The reference's range with a margin. It has no negative value unless the reference has one."""
        low, high = self.reference_range
        margin = (high - low) * RANGE_MARGIN if math.isfinite(high - low) else 0
        return max(low - margin, 0) if low >= 0 else low - margin, high + margin

    @property
    def is_stuck(self) -> bool:
        """Whether the window has one value, and the reference does not."""
        window, reference = self.shares
        return bool(window.max() >= STUCK_SHARE > reference.max())

    @property
    def is_outside(self) -> Mask:
        """Whether each cell is beyond `plausible_range`."""
        low, high = self.plausible_range
        return (self.values < low) | (self.values > high)

    @property
    def has_tail_bound(self) -> bool:
        """Whether `bound_outside_probability` can tell a far outlier from chance."""
        seen = self.values[self.is_seen]
        return len(seen) >= MIN_DISTINCT_VALUES and bool(np.abs(seen).max() < MAX_MAGNITUDE)

    def bound_outside_probability(self) -> float:
        """Return the probability of a value as far out as the window's nearest outlier, at most.

        The Vysochanskij-Petunin inequality holds for any unimodal distribution. Unlike ranks, it can rule
        out chance for a single row.
        """
        seen, weights = self.values[self.is_seen], self.reference[self.is_seen]
        mean = np.average(seen, weights=weights)
        deviation = math.sqrt(np.average((seen - mean) ** 2, weights=weights))
        distance = float(np.abs(self.values[self.is_outside & (self.window > 0)] - mean).min())
        return min(1, 4 / 9 * (deviation / max(distance, deviation, math.ulp(0))) ** 2)

    def measure_novelty(self, is_new: Mask, expected_rows: float | None = None) -> Effect:
        """Return the window's share in the new cells.

        By Good and Turing's rule, the reference's singletons say by default how many such rows to expect.
        """
        counts = self.window * is_new
        share = counts.sum() / self.window.sum()
        expected_rows = int((self.reference == 1).sum()) if expected_rows is None else expected_rows
        return Effect(share, min(expected_rows / self.reference.sum(), share), int(counts.argmax()))

    def measure_largest(self, sizes: Floats) -> Effect:
        """Return the effect in the cell with the largest of `sizes`, or none if that is not positive."""
        index, (window, reference) = int(sizes.argmax()), self.shares
        if sizes[index] <= 0:
            return Effect(0, 0)
        return Effect(window[index], reference[index], index, int(np.count_nonzero(window + reference)))


def measure_repeated_value(counts: CellCounts) -> Effect:
    """Return the largest rise in one number's share. The next year or version number is no such fault."""
    (window, reference), values = counts.shares, counts.values
    is_continuation = (values > counts.reference_range[1]) & (values <= counts.plausible_range[1])
    return counts.measure_largest(np.where(is_continuation, 0, window - reference))


def measure_out_of_range(counts: CellCounts) -> Effect:
    """Return the share far outside the reference's range."""
    return counts.measure_novelty(counts.is_outside, 2)


def measure_new_values(counts: CellCounts) -> Effect:
    """Return the share between the reference's values."""
    low, high = counts.reference_range
    # A continuous feature has many empty cells, which any small change fills.
    if (counts.reference == 1).sum() > MAX_SINGLETON_SHARE * counts.reference.sum():
        return Effect(0, 0)
    return counts.measure_novelty(~counts.is_seen & (counts.values > low) & (counts.values < high))


def measure_new_categories(counts: CellCounts) -> Effect:
    """Return the share in categories that the reference lacks."""
    return counts.measure_novelty(~counts.is_seen)


def measure_vanished_category(counts: CellCounts) -> Effect:
    """Return the largest category that the window lacks."""
    return counts.measure_largest(counts.reference * (counts.window == 0))


def measure_rare_category(counts: CellCounts) -> Effect:
    """Return the largest change among the categories whose share has changed by RARE_EVENT_RATIO."""
    low, high = np.sort(counts.shares, axis=0)
    return counts.measure_largest((high - low) * ((low > 0) & (high >= RARE_EVENT_RATIO * low)))
