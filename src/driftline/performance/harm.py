"""Decides whether a metric is worse than its ordinary range, from one window or from a run of them.

Harm is the distance from the reference's value in the bad direction, in the metric's unit.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import chdtri

from driftline.alerts.policy import POLICY
from driftline.statistics.arrays import Floats
from driftline.statistics.influence import subtract_deviation

# For runs of 1, 2, 3 and 4 windows, the standard deviations that each window must exceed. Sampling error
# is independent between windows, so these give each run a similar chance. Real variation is autocorrelated.
SAMPLING_Z = (3, 2, 1.6, 1.3)
VARIATION_Z = (3, 2, 1.75, 1.5)
MAX_RUN_LENGTH = len(SAMPLING_Z)
# An event of one window's length can touch two adjacent windows, and never three.
CRITICAL_RUN_LENGTH = 3
# A harm that these quantiles of the reference's own runs reached is ordinary, as a yearly holiday's is.
ORDINARY_QUANTILES = (0.95, 0.9, 0.9, 0.9)
# Convert a median absolute deviation, and a median absolute successive difference, to a standard deviation.
MAD_FACTOR, DIFFERENCE_FACTOR = 1.4826, 1.0483
MIN_DIFFERENCES = 4
# Without enough reference windows, this many windows must pass a test for overdispersion at this level.
MIN_DISPERSION_WINDOWS, DISPERSION_ALPHA = 4, 0.05


def compute_z_multiplier(test_count: int) -> float:
    """Return the factor on a threshold's width that gives `test_count` tests the false positives of one."""
    normal = NormalDist()
    return -normal.inv_cdf(normal.cdf(-SAMPLING_Z[0]) / max(test_count, 1)) / SAMPLING_Z[0]


@dataclass(frozen=True)
class HarmSeries:
    """A metric's harm in consecutive windows, oldest first, and their numbers of rows."""

    harms: Floats
    row_counts: Floats

    def drop_undefined(self) -> HarmSeries:
        """Return the windows in which the metric has a value."""
        is_defined = np.isfinite(self.harms)
        return HarmSeries(self.harms[is_defined], self.row_counts[is_defined])

    @cached_property
    def median_harm(self) -> float:
        """The median of `harms`."""
        return float(np.median(self.harms))

    @cached_property
    def median_deviation(self) -> float:
        """The median absolute deviation of `harms`."""
        return float(np.median(np.abs(self.harms - self.median_harm)))

    @cached_property
    def median_row_count(self) -> float:
        """The median of `row_counts`."""
        return float(np.median(self.row_counts))

    @cached_property
    def get_run_quantile(self) -> Callable[[int, float], float]:
        """A function of a run length and a quantile: that quantile of the smallest harm in each run."""
        return cache(
            lambda run_length, quantile: float(
                np.quantile(sliding_window_view(self.harms, run_length).min(axis=1), quantile)
            )
        )


@dataclass(frozen=True)
class OrdinaryRange:
    """One metric's harm when nothing changes. `row_deviation` and `skew` describe one row's influence."""

    floor: float
    row_deviation: float
    skew: float
    # The mean of the sampling error, in standard errors.
    sampling_bias: float
    reference_count: int
    reference_windows: HarmSeries
    # Production's windows before the one that is judged. They stand in for too few reference windows.
    preceding_windows: HarmSeries
    # A rolling baseline takes in a lasting rise, so only its robust statistics are used.
    is_rolling: bool
    z_multiplier: float = 1
    # The loss of one outlier that the threshold allows for.
    outlier_loss: float = 0

    def compute_threshold(self, row_count: float, run_length: int = 1) -> float:
        """Return the harm that each of `run_length` consecutive windows must exceed."""
        z, error = self.z_multiplier * SAMPLING_Z[run_length - 1], self._get_standard_error(row_count)
        # The Cornish-Fisher correction, for losses with a long tail.
        z += (z * z - 1) / 6 * min(max(self.skew, 0) / math.sqrt(row_count), 2)
        width = math.hypot(
            z * error,
            self.z_multiplier * VARIATION_Z[run_length - 1] * self._variation,
            self.z_multiplier * SAMPLING_Z[0] * self._get_standard_error(self.reference_count),
        )
        width += self.sampling_bias * error + self.outlier_loss / row_count
        threshold = max(self.floor, self._median + width)
        quantile = ORDINARY_QUANTILES[run_length - 1]
        return max(threshold, self._compute_run_quantile(row_count, run_length, quantile))

    def find_run_length(self, newest: HarmSeries) -> int:
        """Return the length of the longest run at the end of `newest` that is worse than ordinary, or 0."""
        for length in range(min(MAX_RUN_LENGTH, len(newest.harms)), 0, -1):
            windows = zip(newest.harms[-length:], newest.row_counts[-length:], strict=True)
            if all(
                harm > self.floor and harm > self.compute_threshold(count, length) for harm, count in windows
            ):
                return length
        return 0

    def is_lasting(self, newest: HarmSeries, run_length: int) -> bool:
        """Return whether a run is too long for one event, and worse than any equal run of the reference."""
        if run_length < CRITICAL_RUN_LENGTH:
            return False
        record = self._compute_run_quantile(newest.row_counts[-1], run_length, 1)
        return bool(newest.harms[-run_length:].min() > record)

    def has_only_sampling_error(self) -> bool:
        """Return whether enough earlier windows show that sampling error is all that moves the metric."""
        series = self._join_earlier_windows()
        if len(series.harms) < MIN_DISPERSION_WINDOWS:
            return False
        errors = self.row_deviation * np.sqrt(1 / series.row_counts + 1 / self.reference_count)
        if not self.row_deviation:
            return not series.harms.any()
        return bool(((series.harms / errors) ** 2).sum() <= chdtri(len(errors), DISPERSION_ALPHA))

    def _list_earlier_series(self) -> list[HarmSeries]:
        """Return the reference's windows and the preceding ones, which a rolling baseline overlaps."""
        if len(self.reference_windows.harms) == 1:
            # That window is the whole reference, whose harm is 0.
            return [self.preceding_windows]
        series = [self.reference_windows, self.preceding_windows]
        return [max(series, key=lambda each: len(each.harms))] if self.is_rolling else series

    def _join_earlier_windows(self) -> HarmSeries:
        series = self._list_earlier_series()
        return HarmSeries(
            np.concatenate([each.harms for each in series]),
            np.concatenate([each.row_counts for each in series]),
        )

    def _get_standard_error(self, row_count: float) -> float:
        return self.row_deviation / math.sqrt(row_count)

    @cached_property
    def _has_reference_windows(self) -> bool:
        return len(self.reference_windows.harms) >= POLICY.min_windows

    @cached_property
    def _median(self) -> float:
        return self.reference_windows.median_harm if self._has_reference_windows else 0

    @cached_property
    def _variation(self) -> float:
        """The standard deviation between windows, beyond sampling error."""
        if self._has_reference_windows:
            series = self.reference_windows
            deviation = MAD_FACTOR * series.median_deviation
        else:
            series = self._join_earlier_windows()
            differences = np.concatenate([np.diff(each.harms) for each in self._list_earlier_series()])
            if len(differences) < MIN_DIFFERENCES:
                return 0
            # A lasting rise is one large difference, which the median ignores.
            deviation = DIFFERENCE_FACTOR * float(np.median(np.abs(differences)))
        error = self._get_standard_error(series.median_row_count)
        # Student's correction for a deviation that is estimated from few windows.
        return float(subtract_deviation(deviation, error)) * (1 + 2.5 / len(series.harms))

    def _compute_run_quantile(self, row_count: float, run_length: int, quantile: float) -> float:
        """Return a quantile of the smallest harm in the reference's runs, as if they had `row_count` rows."""
        if self.is_rolling or not self._has_reference_windows:
            return 0
        series = self.reference_windows
        own, theirs = (
            math.hypot(self._variation, self._get_standard_error(count))
            for count in (row_count, series.median_row_count)
        )
        return series.get_run_quantile(run_length, quantile) * (own / theirs if own < theirs else 1)
