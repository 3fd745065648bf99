"""Target encoding of categorical columns for the domain classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftline.statistics.arrays import Floats, Mask

# A category with fewer training rows than this has too noisy a rate to be encoded by itself.
MIN_CATEGORY_ROWS = 10
# Bounds the length of a split's category list in SQL.
MAX_CATEGORIES = 200


@dataclass(frozen=True)
class CategoryEncoder:
    """Maps each category code to its smoothed share of production rows. NaN is a category.

    Rare and unseen categories share `pooled_rate`. They are pooled by count alone, whatever their side.
    """

    codes: Floats
    rates: Floats
    pooled_rate: float

    @classmethod
    def fit(cls, codes: Floats, is_production: Mask) -> Self:
        """Return the encoder for one column of training rows."""
        distinct_codes, indices, counts = np.unique(codes, return_inverse=True, return_counts=True)
        production_counts = np.bincount(indices, is_production)
        frequent_count = min(MAX_CATEGORIES, (counts >= MIN_CATEGORY_ROWS).sum())
        is_frequent = np.zeros(len(counts), bool)
        is_frequent[np.argsort(-counts, kind="stable")[:frequent_count]] = True
        return cls(
            distinct_codes[is_frequent],
            (production_counts[is_frequent] + 1) / (counts[is_frequent] + 2),
            float((production_counts[~is_frequent].sum() + 1) / (counts[~is_frequent].sum() + 2)),
        )

    def encode(self, codes: Floats) -> Floats:
        """Return the rate of each of `codes`."""
        indices = self.codes.searchsorted(codes)
        is_frequent = indices < self.codes.searchsorted(codes, side="right")
        rates: Floats = np.append(self.rates, self.pooled_rate)
        return rates[np.where(is_frequent, indices, -1)]
