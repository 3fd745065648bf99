"""Cross-validation folds that keep dependent rows together and independent rows independent.

The held-out AUC is unbiased only if a training row says nothing about the side of a held-out row. Rows are
therefore partitioned into clusters that are independent of each other, and a cluster is never split.
"""

import numpy as np
from numpy.typing import NDArray

from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.category_encoding import MIN_CATEGORY_ROWS

type Hashes = NDArray[np.uint64]

FOLD_COUNT = 3
# Duplication is inferred from this many distinct rows that occur on one side only. Fewer of them may be new
# or vanished categories, which are a real shift.
MIN_DUPLICATED_ROWS = 20
# Two counts within this factor of each other are comparable.
MULTIPLICITY_MARGIN = 3
# If a smaller share of the comparably frequent rows is one-sided, rows recur by chance, not by duplication.
MIN_ONE_SIDED_SHARE = 0.9


def find_clusters(values: Floats, is_production: Mask, entities: Floats | None) -> Ints:
    """Return each row's cluster index, from 0 and in pseudo-random order.

    A cluster is an entity, or the copies of a duplicated row, or a single row. The partition and its order
    depend on the rows' contents and not on their order.
    """
    row_hashes = _hash_rows(values)
    _, value_indices, counts = np.unique(row_hashes, return_inverse=True, return_counts=True)
    production_counts = np.bincount(value_indices, is_production).astype(np.int64)
    is_independent = (counts > _estimate_max_multiplicity(counts, production_counts))[value_indices]
    # A seed that depends on all the rows, so that no fixed assignment favours one side across datasets.
    sided_hashes = _mix_bits(row_hashes ^ is_production.astype(np.uint64))
    seed = np.uint64(sided_hashes.sum())
    copy_hashes = _mix_bits(sided_hashes + _number_copies(sided_hashes))
    keys: Hashes = np.where(is_independent, copy_hashes, row_hashes)
    if entities is not None:
        keys = np.where(np.isnan(entities), keys, _mix_bits(_hash_rows(entities[:, None])))
    return np.unique(_mix_bits(keys ^ seed), return_inverse=True)[1]


def assign_folds(clusters: Ints, is_production: Mask) -> Ints:
    """Return each row's fold, stratified by whether its cluster is in the reference, production or both."""
    production_shares = np.bincount(clusters, is_production) / np.bincount(clusters)
    strata = (production_shares > 0).astype(np.int64) + (production_shares == 1)
    cluster_folds = np.empty(len(strata), np.int64)
    cluster_folds[np.argsort(strata, kind="stable")] = np.arange(len(strata)) % FOLD_COUNT
    return cluster_folds[clusters]


def _estimate_max_multiplicity(counts: Ints, production_counts: Ints) -> int:
    """Return the largest count at which equal rows are treated as copies of one observation.

    Independent draws of a frequent value fall on both sides, whereas the copies of a duplicated row stay on
    one. The counts of the one-sided rows therefore measure duplication, also in a subsample.
    """
    if np.array_equal(counts * production_counts.sum(), production_counts * counts.sum()):
        # Every row has the same share of both sides: one side is a copy of the other.
        return int(counts.max(initial=0)) if len(counts) >= FOLD_COUNT else 0
    # A value this rare cannot fill a leaf by itself, so keeping its rows together costs no power.
    rare_count = min(MIN_CATEGORY_ROWS, int(counts.sum()) // 10)
    is_one_sided = (production_counts == 0) | (production_counts == counts)
    largest_counts = np.sort(counts[is_one_sided])[-MIN_DUPLICATED_ROWS:].tolist()
    if len(largest_counts) < MIN_DUPLICATED_ROWS:
        return rare_count
    is_comparable = counts >= max(2, largest_counts[0] / MULTIPLICITY_MARGIN)
    if is_one_sided[is_comparable].sum() <= MIN_ONE_SIDED_SHARE * is_comparable.sum():
        return rare_count
    # Follow the tail of the counts up to the first gap. Beyond it lie outliers, such as a stuck feed's row.
    max_multiplicity = MULTIPLICITY_MARGIN * largest_counts[0]
    for count in largest_counts:
        if count <= max_multiplicity:
            max_multiplicity = MULTIPLICITY_MARGIN * count
    return int(max(max_multiplicity, rare_count))


def _number_copies(hashes: Hashes) -> Hashes:
    """Return 0 for the first occurrence of each hash, 1 for the second, and so on."""
    order = np.argsort(hashes, kind="stable")
    copy_indices = np.empty(len(hashes), np.uint64)
    copy_indices[order] = np.arange(len(hashes)) - hashes[order].searchsorted(hashes[order])
    return copy_indices


def _hash_rows(values: Floats) -> Hashes:
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T:
        # Gives all NaNs one bit pattern, and both zeros another.
        canonical = np.where(np.isnan(column), np.nan, column + 0.0)
        hashes = _mix_bits(hashes ^ canonical.view(np.uint64))
    return hashes


def _mix_bits(keys: Hashes) -> Hashes:
    """Apply SplitMix64's output function, a bijection on 64-bit integers."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> 31)
