"""Stage 1, measure: the size of a fault in a window, from its counts by cell and the reference's."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftline.alerts.policy import POLICY
from driftline.statistics.arrays import Floats, Mask
from driftline.statistics.tasks import MAX_MAGNITUDE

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
    # Whether the cell is one of a few classes, and so has no floor.
    is_class: bool = False
    # Whether it affects every row in a way that no variation excuses.
    is_total: bool = False

    @property
    def size(self) -> float:
        """The difference between the two shares."""
        return abs(self.share - self.expected)

    @property
    def doubling(self) -> float:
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
        """The reference's lowest and highest cell, without a few that are isolated far beyond the others."""
        seen, through = self.values[self.is_seen], self.reference[self.is_seen].cumsum()
        outlier_count = math.ceil(POLICY.outlier_share * through[-1])
        low, high = seen[
            through.searchsorted([outlier_count, through[-1] - outlier_count - 1], "right").clip(
                0, len(seen) - 1
            )
        ]
        if high > low:
            width = float(high) - float(low)
            # A few negative numbers among others that are never negative are outliers too.
            seen = seen[~((seen < (0 if low >= 0 else low - width)) | (seen > high + width))]
        return float(seen[0]), float(seen[-1])

    @cached_property
    def plausible_range(self) -> tuple[float, float]:
        """The reference's range with a margin. It has no negative value unless the reference has one."""
        low, high = self.reference_range
        margin = (high - low) * POLICY.range_margin if math.isfinite(high - low) else 0
        return max(low - margin, 0) if low >= 0 else low - margin, high + margin

    @property
    def is_stuck(self) -> bool:
        """Whether the window has one value, and the reference does not."""
        window, reference = self.shares
        return bool(window.max() >= POLICY.stuck_share > reference.max())

    @property
    def expected_outside_share(self) -> float:
        """The share of the reference beyond `plausible_range`, and one row more at each end."""
        return min((self.reference[self.is_outside].sum() + 2) / self.reference.sum(), 1)

    @cached_property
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
        is_inside = self.is_seen & ~self.is_outside
        seen, weights = self.values[is_inside], self.reference[is_inside]
        mean = np.average(seen, weights=weights)
        deviation = math.sqrt(np.average((seen - mean) ** 2, weights=weights))
        distance = float(np.abs(self.values[self.is_outside & (self.window > 0)] - mean).min())
        return min(1, 4 / 9 * (deviation / max(distance, deviation, math.ulp(0))) ** 2)

    def measure_novelty(self, is_new: Mask, expected: float | None = None) -> Effect:
        """Return the window's share in the new cells.

        By Good and Turing's rule, the reference's singletons say by default how many such rows to expect.
        """
        counts = self.window * is_new
        share = counts.sum() / self.window.sum()
        expected = (self.reference == 1).sum() / self.reference.sum() if expected is None else expected
        return Effect(share, min(expected, share), int(counts.argmax()))

    def measure_largest(self, sizes: Floats, has_classes: bool = False) -> Effect:
        """Return the effect in the cell with the largest of `sizes`, or none if that is not positive."""
        index, (window, reference) = int(sizes.argmax()), self.shares
        if sizes[index] <= 0:
            return Effect(0, 0)
        count = int(np.count_nonzero(window + reference))
        return Effect(
            window[index], reference[index], index, count, has_classes and count <= POLICY.max_class_count
        )


def measure_repeated_value(counts: CellCounts) -> Effect:
    """Return the clearest rise in one number's share. The next year or version number is no such fault."""
    (window, reference), values = counts.shares, counts.values
    is_continuation = (values > counts.reference_range[1]) & (values <= counts.plausible_range[1])
    # By its likelihood ratio, a placeholder stands out from a larger rise in a common value.
    ratios = np.maximum(window / (reference + 1 / counts.reference.sum()), 1)
    return counts.measure_largest(np.where(is_continuation, 0, (window - reference) * np.log(ratios)))


def measure_out_of_range(counts: CellCounts) -> Effect:
    """Return the share far outside the reference's range."""
    return counts.measure_novelty(counts.is_outside, counts.expected_outside_share)


def measure_new_values(counts: CellCounts) -> Effect:
    """Return the share between the reference's values."""
    low, high = counts.reference_range
    # A continuous feature has many empty cells, which any small change fills.
    if (counts.reference == 1).sum() > POLICY.max_singleton_share * counts.reference.sum():
        return Effect(0, 0)
    return counts.measure_novelty(~counts.is_seen & (counts.values > low) & (counts.values < high))


def measure_new_categories(counts: CellCounts) -> Effect:
    """Return the share in categories that the reference lacks."""
    return counts.measure_novelty(~counts.is_seen)


def measure_vanished_category(counts: CellCounts) -> Effect:
    """Return the largest category that the window lacks."""
    return counts.measure_largest(counts.reference * (counts.window == 0), has_classes=True)


def measure_rare_category(counts: CellCounts) -> Effect:
    """Return the largest change among the categories whose share has changed by `share_ratio`."""
    low, high = np.sort(counts.shares, axis=0)
    return counts.measure_largest(
        (high - low) * ((low > 0) & (high >= POLICY.share_ratio * low)), has_classes=True
    )


def list_largest_rises(shares: Floats, neighbour_shares: Floats) -> Floats:
    """Return the largest rise in one value's share, for each row of a history's common values."""
    rises: Floats = (shares - neighbour_shares).max(axis=1, initial=0)
    return rises


def list_novel_shares(shares: Floats, neighbour_shares: Floats) -> Floats:
    """Return the share of the values that its neighbours lack, for each row of a history's common values."""
    novel_shares: Floats = (shares * (neighbour_shares == 0)).sum(axis=1)
    return novel_shares
