"""Bounds on what sampling error alone can produce."""

import math

import numpy as np

from driftline.statistics.arrays import Floats

# The probability of any false alert in a window of independent rows, shared among all of its tests.
ALPHA = 0.01


def measure_significance(
    reference_share: float, n: float, production_share: float, m: float, test_count: int
) -> float:
    """Return the difference of two shares of n and m rows, as a multiple of what chance can produce.

    It comes from their likelihood ratio, and from Chernoff's bound on that ratio's tail.
    """
    pooled = (reference_share * n + production_share * m) / (n + m)
    if not 0 < pooled < 1:
        return 0
    log_ratio = sum(
        size * part * math.log(part / pooled_part)
        for share, size in ((reference_share, n), (production_share, m))
        for part, pooled_part in ((share, pooled), (1 - share, 1 - pooled))
        if part > 0
    )
    return math.sqrt(max(log_ratio, 0) / math.log(2 * test_count / ALPHA))


def compute_sampling_bound(
    reference: Floats,
    production: Floats,
    is_ordered: bool,
    test_count: int,
    design_effects: tuple[float, float],
) -> float:
    """Return a distance that two samples of one distribution stay under: DKW's for D, McDiarmid's for TVD.

    The arrays count rows by cell. `design_effects` has the rows of each side that count as one.
    """
    n, m = reference.sum(), production.sum()
    variance_factor = min(design_effects[0] / n, 1) + min(design_effects[1] / m, 1)
    bound = math.sqrt(math.log(2 * test_count / ALPHA) * variance_factor / 2)
    if is_ordered:
        return bound
    shares = (production + reference) / (n + m)
    return bound + float(np.sqrt(shares * (1 - shares) * variance_factor).sum()) / 2
