"""Decides whether a window's labels are complete, from `label_delay` or from the log's label coverage."""

import math
from dataclasses import dataclass

import numpy as np

from driftline.config.durations import DAY_SECONDS
from driftline.config.settings import MonitorSettings
from driftline.planning.schedule import shift_time
from driftline.planning.volume import ProductionVolume

# A window with this share of the final coverage is near it.
NEAR_FINAL_SHARE = 0.9
# A lower final coverage, as when only a sample is labelled, is accepted once the log spans this long.
MIN_PLATEAU_SECONDS = 90 * DAY_SECONDS
# The final coverage varies between windows by this much, beyond sampling error.
COVERAGE_TOLERANCE = 0.01
STANDARD_ERRORS = 3


@dataclass(frozen=True)
class LabelMaturity:
    """Windows that end by the local time `mature_end` are old enough to have all of their labels."""

    mature_end: float
    # The coverage at which labels stop arriving. None if `label_delay` decides alone.
    final_coverage: float | None

    def is_provisional(self, end: int, labelled_count: float, row_count: float) -> bool:
        """Return whether the rows of a window that ends at `end` still lack labels that will arrive."""
        if labelled_count >= row_count:
            return False
        if self.final_coverage is None:
            return end > self.mature_end
        final = self.final_coverage
        tolerance = STANDARD_ERRORS * math.sqrt(final * (1 - final) / row_count)
        tolerance += min(COVERAGE_TOLERANCE * final, 1 - final)
        if end <= self.mature_end:
            tolerance = max(tolerance, (1 - NEAR_FINAL_SHARE) * final)
        return not labelled_count or labelled_count / row_count < final - tolerance


def learn_label_maturity(settings: MonitorSettings, volume: ProductionVolume) -> LabelMaturity:
    """Return the maturity that `label_delay` sets, or else the one that the windows' coverage shows."""
    if (delay := settings.label_delay_duration) is not None:
        return LabelMaturity(shift_time(volume.schedule.as_of, delay, -1), None)
    is_used = (volume.sizes >= settings.min_rows) & (volume.labelled_sizes > 0)
    if not settings.target_column or not is_used.any():
        return LabelMaturity(-math.inf, 1)
    ends, labelled, sizes = volume.ends[is_used], volume.labelled_sizes[is_used], volume.sizes[is_used]
    coverages = labelled / sizes
    # The upper quartile, because the windows that are still filling up pull the median down.
    final = float(np.quantile(coverages[coverages >= NEAR_FINAL_SHARE * coverages.max()], 0.75))
    if final < NEAR_FINAL_SHARE and np.ptp(ends) < MIN_PLATEAU_SECONDS:
        return LabelMaturity(-math.inf, 1)
    by_coverage = LabelMaturity(-math.inf, final)
    windows = zip(ends.tolist(), labelled.tolist(), sizes.tolist(), strict=True)
    return LabelMaturity(max(each[0] for each in windows if not by_coverage.is_provisional(*each)), final)
