"""The sampling error of metrics, by the delta method. Unlike a bootstrap, it ignores row order."""

import numpy as np
from scipy.sparse import csr_array

from driftline.statistics.arrays import Floats
from driftline.statistics.totals import TotalsLayout

# The step of the central differences, as a share of each sum's magnitude.
RELATIVE_STEP = 1e-3
# With thousands of classes, only this many of the largest sums are differentiated.
MAX_DIFFERENTIATED_SUMS = 1000


class Influence:
    """Linearizes each metric around the totals of sampled rows, given as one vector per row."""

    def __init__(self, layout: TotalsLayout, vectors: csr_array) -> None:
        row_count, totals, magnitudes = vectors.shape[0], vectors.sum(axis=0), abs(vectors).sum(axis=0)
        self.values = layout.compute_metrics(totals)
        self._indexes = np.argsort(-magnitudes, kind="stable")[
            : min(MAX_DIFFERENTIATED_SUMS, (magnitudes > 0).sum())
        ]
        sizes = RELATIVE_STEP * magnitudes[self._indexes]
        steps = np.zeros((len(sizes), layout.width))
        steps[np.arange(len(sizes)), self._indexes] = sizes
        differences = layout.compute_metrics(totals + steps) - layout.compute_metrics(totals - steps)
        self._gradients = np.nan_to_num(differences) / (2 * sizes[:, None]) * row_count
        influences = self.apply(vectors)
        # Per metric: the standard error from n rows is `deviations / sqrt(n)`.
        self.deviations = compute_deviations(influences)
        standardized = (influences - influences.mean(axis=0)) / np.where(self.deviations, self.deviations, 1)
        self.skews: Floats = (standardized**3).mean(axis=0)

    def apply(self, vectors: csr_array) -> Floats:
        """Return each row's influence on each metric, of shape (rows, metrics)."""
        influences: Floats = vectors[:, self._indexes] @ self._gradients
        return influences


def compute_deviations(values: Floats) -> Floats:
    """Return each column's standard deviation, without overflowing."""
    scales = np.maximum(np.abs(values).max(axis=0, initial=0), np.finfo(float).tiny)
    deviations: Floats = (values / scales).std(axis=0) * scales
    return deviations


def subtract_deviation(total: Floats | float, part: Floats | float) -> Floats:
    """Return the standard deviation that remains of `total` without an independent `part`."""
    remainder: Floats = np.sqrt(np.maximum(total - part, 0)) * np.sqrt(total + part)
    return remainder
