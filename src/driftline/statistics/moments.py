"""The mean, standard deviation and median of rows that are summarised as cells."""

from typing import NamedTuple

import numpy as np

from driftline.statistics.arrays import Floats


class Moments(NamedTuple):
    """Each is None where it is undefined."""

    mean: float | None = None
    std: float | None = None
    median: float | None = None


def compute_median(values: Floats, weights: Floats) -> float:
    """Return the weighted median of sorted values: the mean of the two middle ones if they tie."""
    cumulative = weights.cumsum()
    lower, upper = (values[cumulative.searchsorted(cumulative[-1] / 2, side)] for side in ("left", "right"))
    return float(lower / 2 + upper / 2)


def compute_moments(values: Floats, counts: Floats) -> Moments:
    """Return the moments of `counts` rows at each of the sorted values. Rows at NaN are left out."""
    is_used = (counts > 0) & np.isfinite(values)
    values, counts = values[is_used], counts[is_used]
    if not (row_count := counts.sum()):
        return Moments()
    # Scaling keeps sums and squares from overflowing. A dot product would wake all of the BLAS threads.
    scale = float(np.abs(values).max()) or 1
    mean = float((values / scale * counts).sum() / row_count)
    squares = float(((values / scale - mean) ** 2 * counts).sum())
    std = scale * (squares / float(row_count - 1)) ** 0.5 if row_count > 1 else None
    return Moments(mean * scale, std, compute_median(values, counts))
