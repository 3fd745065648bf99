"""The p-value of `scipy.stats.ks_2samp`, from a gap and two sizes.

For large samples scipy takes up to 10 ms a value, and half a second to import. The two series
that it uses there are summed here instead.
"""

import math
from functools import lru_cache

import numpy as np

from driftline.statistics.arrays import Floats
from driftline.statistics.import_lock import IMPORT_LOCK

# scipy's own boundaries between its methods.
MAX_EXACT_SIZE = 10_000
MIN_TAIL_STATISTIC = 2.2


def compute_ks_p_value(gap: int, n: int, m: int) -> float:
    """Return the p-value for n reference values, m production values, and a D of gap ÷ (n·m)."""
    d, size = gap / (n * m), round(n * m / (n + m))
    if d == 0:
        return 1
    if max(n, m) > MAX_EXACT_SIZE and size > 1000 and d < 0.5:
        return (
            2 * _compute_one_sided_tail(d, size)
            if size * d * d >= MIN_TAIL_STATISTIC
            else 1 - _compute_two_sided_cdf(d, size)
        )

    with IMPORT_LOCK:
        from scipy import stats

    if max(n, m) > MAX_EXACT_SIZE:
        return float(np.clip(stats.kstwo.sf(d, size), 0, 1))
    # The exact p-value depends on D and the sizes alone, so any two samples with this gap will do.
    unit = math.gcd(n, m)
    j = -gap // unit * pow(n // unit, -1, m // unit) % (m // unit)
    i = (gap + j * n) // m
    return float(stats.ks_2samp(1.0 * (np.arange(n) >= i), 1.0 * (np.arange(m) >= j)).pvalue)


def _compute_one_sided_tail(d: float, n: int) -> float:
    """Birnbaum and Tingey's sum. Its terms are smooth, so 2,000 of them stand for all."""
    stride = max(1, n // 2000)
    j = np.arange(0, math.ceil(n * (1 - d) - 1e-6), stride)
    log_binomials = _compute_log_binomials(n, stride)[: len(j)]
    return float(
        d
        * stride
        * np.exp(log_binomials + (n - j) * np.log1p(-d - j / n) + (j - 1) * np.log(d + j / n)).sum()
    )


@lru_cache(maxsize=512)
def _compute_log_binomials(n: int, stride: int) -> Floats:
    return math.lgamma(n + 1) - np.array(
        [math.lgamma(j + 1) + math.lgamma(n - j + 1) for j in range(0, n, stride)]
    )


def _compute_two_sided_cdf(d: float, n: int) -> float:
    """Pelz and Good's series for the probability that D is at most d, in powers of 1/√n."""
    s = n * d * d
    u, v = (np.pi * np.arange(0.5, 10)) ** 2, (np.pi * np.arange(1, 10)) ** 2
    half_terms, whole_terms = np.exp(-u / (2 * s)), np.exp(-v / (2 * s))
    second = 6 * s**3 + 2 * s**2 + (2 * s**2 - 5 * s) * u + (1 - 2 * s) * u**2
    third = (
        (5 - 30 * s) * u**3
        + (212 * s**2 - 60 * s) * u**2
        + (135 * s**2 - 96 * s**3) * u
        - 30 * s**3
        - 90 * s**4
    )
    terms = [
        half_terms.sum() / s**0.5,
        (u - s) @ half_terms / (6 * s**2),
        second @ half_terms / (72 * s**3.5) - v @ whole_terms / (36 * s**1.5),
        third @ half_terms / (6480 * s**5) + (3 * v * s - v**2) @ whole_terms / (216 * s**3),
    ]
    return max(0.0, math.sqrt(2 * math.pi) * float(np.dot(terms, n ** (-np.arange(4) / 2))))
