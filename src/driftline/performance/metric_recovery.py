"""Decides whether a metric that was worse has recovered. This hysteresis keeps one rise in one incident."""

import math
from collections.abc import Sequence
from statistics import median

from driftline.performance.harm import SAMPLING_Z

# One window shows a recovery if the log likelihood ratio of no harm to the run's level is past this.
MIN_LOG_LIKELIHOOD_RATIO = 6


def has_recovered(
    harm: float, earlier_harms: Sequence[float], threshold: float, floor: float, overlap_count: int = 0
) -> bool:
    """Return whether a window with `harm`, which is within `threshold`, ends a run of `earlier_harms`.

    The harm must be at most 0, or nearer to 0 than to the run's level: by a wide margin, or also in the
    preceding separate window. `overlap_count` is the number of `earlier_harms` from windows that share rows
    with this one.
    """
    level, deviation = median(earlier_harms), threshold / SAMPLING_Z[0]
    if harm <= 0 or level <= floor:
        return True
    # Windows alert because they are high, so their median overstates the level.
    level = max(level - deviation / math.sqrt(len(earlier_harms)), level / 2)
    if harm < level / 2 - MIN_LOG_LIKELIHOOD_RATIO * deviation * (deviation / level):
        return True
    return max(harm, *earlier_harms[-overlap_count - 1 :]) < level / 2
