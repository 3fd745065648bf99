"""Describes a change in the feature's own units, as far as the privacy rule allows."""

from collections.abc import Callable, Mapping

import numpy as np

from driftline.alerts import messages
from driftline.alerts.recent_windows import RecentWindows
from driftline.planning.plan import Feature
from driftline.statistics.arrays import Floats
from driftline.statistics.moments import compute_median

SIGNIFICANT_DIGITS = 3
# The medians describe a change if the rows between them are at least this share of the distance.
MIN_MEDIAN_SHARE = 0.3


def format_share(share: float) -> str:
    """Return a percentage, with a decimal where rounding would hide a rare event."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.095 else f"{share:.0%}"


def format_numbers(*numbers: float) -> list[str]:
    """Return the numbers with their whole part, and the fewest further digits that tell them apart."""
    for digits in range(SIGNIFICANT_DIGITS, 18):
        texts = [
            f"{each:.0f}" if 10**digits <= abs(each) + 0.5 < 1e15 else f"{each:.{digits}g}"
            for each in numbers
        ]
        if len(set(texts)) == len(set(numbers)):
            break
    return texts


class ChangeDescriber:
    """Names one feature's cells. `read_labels` returns the categories that may be shown, by cell."""

    def __init__(self, feature: Feature, read_labels: Callable[[], Mapping[int, str]]) -> None:
        self.feature, self.read_labels = feature, read_labels

    def name_cell(self, recent: RecentWindows, index: int) -> str:
        """Return the category of the cell at `index`, or a number in it."""
        if not self.feature.type.is_ordered:
            label = self.read_labels().get(int(recent.cells.cells[index]))
            return messages.MASKED_VALUE if label is None else f'"{label}"'
        if self.feature.is_masked:
            return messages.MASKED_VALUE
        # Cells hold only their extremes. A placeholder is the roundest number between them.
        low, high = recent.find_extremes(index)
        candidates = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 18))
        return f"{next((each for each in candidates if low <= each <= high), low):.7g}"

    def describe_change(self, recent: RecentWindows, before: Floats, after: Floats) -> str:
        """Return the plainest difference between two counts by cell."""
        before, after = before / before.sum(), after / after.sum()
        if not self.feature.type.is_ordered:
            index = int(np.abs(after - before).argmax())
            shares = map(format_share, (before[index], after[index]))
            return messages.CATEGORY_CHANGE.format(self.name_cell(recent, index), *shares)
        below_before, below_after = before.cumsum(), after.cumsum()
        index = int(np.abs(below_after - below_before).argmax())
        shares = map(format_share, (max(0, 1 - below_before[index]), max(0, 1 - below_after[index])))
        if self.feature.is_masked:
            return messages.TAIL_CHANGE.format(messages.MASKED_VALUE, *shares)
        medians = [compute_median(recent.midpoints, each) for each in (before, after)]
        between = before[(recent.midpoints > min(medians)) & (recent.midpoints <= max(medians))].sum()
        if (
            between >= MIN_MEDIAN_SHARE * abs(below_after[index] - below_before[index])
            and medians[0] != medians[1]
        ):
            return messages.MEDIAN_CHANGE.format(*format_numbers(*medians))
        return messages.TAIL_CHANGE.format(*format_numbers(recent.midpoints[index]), *shares)
