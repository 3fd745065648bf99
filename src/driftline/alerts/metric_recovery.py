"""Decides whether a metric that was worse has recovered. This hysteresis keeps one rise in one incident."""

from collections.abc import Sequence
from statistics import median

from driftline.alerts.harm import SAMPLING_Z

# One window shows a recovery if the log likelihood ratio of no harm to the run's level is past these: after one
# worse window, which may be chance, and after more.
FIRST_LOG_RATIO, LATER_LOG_RATIO = 3, 6
# Two separate windows in a row show a recovery if each has under this share of the run's level.
RECOVERED_SHARE = 1 / 3


def has_recovered(
    harm: float, earlier_harms: Sequence[float], threshold: float, floor: float, overlap_count: int = 0
) -> bool:
    """Return whether a window with `harm`, which is within `threshold`, ends a run of `earlier_harms`.

    The run's level is its median. `overlap_count` is the number of `earlier_harms` from windows that share
    rows with this one.
    """
    level = median(earlier_harms)
    if level <= floor:
        return True
    deviation = threshold / SAMPLING_Z[0]
    log_ratio = FIRST_LOG_RATIO if len(earlier_harms) == 1 else LATER_LOG_RATIO
    if harm < level / 2 - log_ratio * deviation * (deviation / level):
        return True
    return max(harm, *earlier_harms[-overlap_count - 1 :]) < RECOVERED_SHARE * level
