"""Describes a change in the feature's own units, as far as the privacy rule allows."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from driftline.alerts.recent_windows import RecentWindows
from driftline.findings.details import Change
from driftline.planning.plan import Feature
from driftline.privacy.marks import MIN_PERSONAL_NUMBER, has_personal_outliers
from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.cells import AlignedCells
from driftline.statistics.moments import compute_median

# The medians describe a change if the rows between them are at least this share of the distance.
MIN_MEDIAN_SHARE = 0.3


def are_numbers_masked(feature: Feature, cells: AlignedCells, first_bucket: int, last_bucket: int) -> bool:
    """Return whether figures in a numeric feature's unit are masked for production's rows in these buckets.

    That is also so where personal numbers arrive in an ordinary column, as after a swap of columns.
    """
    if feature.is_masked or feature.is_shown:
        return feature.is_masked
    if cells.highs.max(initial=0) < MIN_PERSONAL_NUMBER:
        return False
    rows = cells.production_index.locate(np.arange(first_bucket, last_bucket + 1))
    extremes = np.append(cells.production.lows[rows], cells.production.highs[rows])
    return has_personal_outliers(extremes, np.abs(cells.reference_midpoints).max(initial=0))


class Label(NamedTuple):
    """A category's text, which may be shown if one side has at least `min_row_count` rows of it."""

    text: str
    min_row_count: int


class ChangeDescriber:
    """Names one feature's cells. `read_labels` returns the categories that may be shown, by cell."""

    def __init__(self, feature: Feature, read_labels: Callable[[], Mapping[int, Label]]) -> None:
        self.feature, self.read_labels = feature, read_labels

    def name_value(self, recent: RecentWindows, index: int, number: float = 0) -> str | None:
        """Return the category of the cell at `index`, or `number` in it, or None if that is masked."""
        if self.feature.type.is_ordered:
            return None if self._is_masked(recent) else f"{number:.7g}"
        label = self.read_labels().get(int(recent.cells.cells[index]))
        row_count = max(recent.cells.reference_counts[index], recent.count_window(0)[index])
        return label.text if label and row_count >= label.min_row_count else None

    def describe_change(self, recent: RecentWindows, before: Floats, after: Floats) -> Change:
        """Return the plainest difference between two counts by cell."""
        before, after = before / before.sum(), after / after.sum()
        if not self.feature.type.is_ordered:
            index = int(np.abs(after - before).argmax())
            return Change("category_share", before[index], after[index], self.name_value(recent, index))
        below_before, below_after = before.cumsum(), after.cumsum()
        index = int(np.abs(below_after - below_before).argmax())
        shares = max(0, 1 - below_before[index]), max(0, 1 - below_after[index])
        if self._is_masked(recent):
            return Change("share_above", *shares)
        medians = compute_median(recent.midpoints, before), compute_median(recent.midpoints, after)
        between = before[(recent.midpoints > min(medians)) & (recent.midpoints <= max(medians))].sum()
        if (
            between >= MIN_MEDIAN_SHARE * abs(below_after[index] - below_before[index])
            and medians[0] != medians[1]
        ):
            return Change("median", *medians)
        return Change("share_above", *shares, recent.midpoints[index])

    def describe_bins(
        self, recent: RecentWindows, cell_indexes: Ints, before: Floats, after: Floats
    ) -> Change:
        """Return the largest difference between two counts in bins that end with these cells."""
        shares = np.array([each[:-1] / each.sum() for each in (before, after)])
        shares = (1 - shares.cumsum(axis=1)).clip(0) if self.feature.type.is_ordered else shares
        bin_index = np.abs(shares[1] - shares[0]).argmax()
        index, (first, last) = int(cell_indexes[bin_index]), shares[:, bin_index]
        if not self.feature.type.is_ordered:
            return Change("category_share", first, last, self.name_value(recent, index))
        return Change(
            "share_above", first, last, None if self._is_masked(recent) else recent.midpoints[index]
        )

    def _is_masked(self, recent: RecentWindows) -> bool:
        first_bucket = recent.window.first_bucket - recent.tracker.context_buckets
        return are_numbers_masked(self.feature, recent.cells, first_bucket, recent.window.window_id)
