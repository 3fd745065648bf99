"""Splits a change in a mean among features, by an additive model of the value on their bins.

For an additive model the parts are the features' Shapley values. A feature that drifts along with a harmful
one, and adds nothing to it, gets none of the change.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from driftline.statistics.arrays import Floats, Ints, Mask

# Finer in the tails, where drift takes rows.
QUANTILES = (0.005, 0.02, 0.05, *(index / 10 for index in range(1, 10)), 0.95, 0.98, 0.995)
MAX_CATEGORIES = 50
# A bin's effect is shrunk as if it had this many more rows at the overall mean.
PRIOR_ROWS = 5
# Each feature's bins: the categories or the quantile ranges, then missing, then all others.
BINS_PER_FEATURE = MAX_CATEGORIES + 2


class AdditiveModel:
    """A ridge regression of `values` on the one-hot bins of the reference's `features`."""

    def __init__(self, features: Floats, is_categorical: Mask, values: Floats) -> None:
        self.is_categorical = is_categorical
        self.edges = [
            _choose_edges(column, flag) for column, flag in zip(features.T, is_categorical, strict=True)
        ]
        self.lowest, self.highest = np.fmin.reduce(features), np.fmax.reduce(features)
        bins = self._assign_bins(features)
        self.reference_shares = self._compute_shares(bins)
        design = csr_array(
            (np.ones(bins.size), bins.ravel(), np.arange(len(bins) + 1) * bins.shape[1]),
            shape=(len(bins), len(self.reference_shares)),
        )
        scale = float(np.abs(values).max()) or 1
        self.effects: Floats = scale * lsqr(design, (values - values.mean()) / scale, damp=PRIOR_ROWS**0.5)[0]

    def attribute_change(self, features: Floats) -> Floats:
        """Return each feature's part of the change in the mean from the reference to these rows."""
        changes = (self._compute_shares(self._assign_bins(features)) - self.reference_shares) * self.effects
        parts: Floats = changes.reshape(-1, BINS_PER_FEATURE).sum(axis=1)
        return parts

    def compute_unseen_shares(self, features: Floats) -> Floats:
        """Return, per feature, the share of rows in a bin or a range of which the reference has no row."""
        is_outside = ((features < self.lowest) | (features > self.highest)) & ~self.is_categorical
        shares: Floats = (is_outside | (self.reference_shares[self._assign_bins(features)] == 0)).mean(axis=0)
        return shares

    def _compute_shares(self, bins: Ints) -> Floats:
        return np.bincount(bins.ravel(), minlength=bins.shape[1] * BINS_PER_FEATURE) / len(bins)

    def _assign_bins(self, features: Floats) -> Ints:
        bins = np.empty(features.shape, np.int64)
        for index, (values, edges) in enumerate(zip(features.T, self.edges, strict=True)):
            is_other = ~np.isin(values, edges) if self.is_categorical[index] else False
            own = np.where(is_other, MAX_CATEGORIES + 1, edges.searchsorted(values))
            bins[:, index] = index * BINS_PER_FEATURE + np.where(np.isnan(values), MAX_CATEGORIES, own)
        return bins


def _choose_edges(values: Floats, is_categorical: bool) -> Floats:
    """Return the commonest categories, or the inclusive upper edges of the quantile ranges."""
    present = values[~np.isnan(values)]
    if is_categorical or not len(present):
        codes, counts = np.unique(present, return_counts=True)
        return np.sort(codes[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
    return np.unique(np.quantile(present, QUANTILES, method="lower"))
