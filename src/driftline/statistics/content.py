"""Content drift in text and embeddings, from a domain classifier that is scored on held-out rows.

The distinct rows are ordered by a hash and cut into blocks, and each block is scored by a model trained on
the blocks before it. With no shift, a block's sides are then independent of its scores and of all earlier
results, so the blocks' test statistics are uncorrelated. Those of cross-validation folds are not.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr
from scipy.special import gammaincc
from threadpoolctl import threadpool_limits

from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.content_features import Matrix, build_embedding_features, build_text_features
from driftline.statistics.tokens import find_typical_words

# The effect underestimates a new topic's share, so this is well below the 5% that should be detected.
MIN_CONTENT_EFFECT = 0.01
# With fewer distinct rows on both sides together, even a complete separation is barely significant.
MIN_DISTINCT_ROWS = 32
# More blocks test more of the rows, at the cost of one fit each.
MAX_BLOCK_COUNT = 12
# A smaller block often has rows of one side only, and then tests nothing.
MIN_BLOCK_ROWS = 8
# Strong, because most rows of a slightly shifted sample have labels that are pure noise.
RIDGE_PENALTY = 30.0
RIDGE_TOLERANCE = 1e-2
# The effect's threshold maximizes the separation less this many standard errors, so as not to fit noise.
THRESHOLD_Z_SCORE = 2.0
# Without evidence of a shift, the most typical words are sampling noise.
MAX_WORDS_P_VALUE = 0.01
# Below this skewness, the gamma distribution is numerically a normal one.
MIN_SKEWNESS = 1e-3


@dataclass(frozen=True)
class ContentShift:
    """The result of comparing two samples.

    `auc` is the held-out ROC AUC, and `p_value` tests the hypothesis that both have one distribution.
    `effect` is a held-out estimate of the total variation distance. `words` are the most typical of
    production, and are empty for embeddings and unless `p_value` is below `MAX_WORDS_P_VALUE`.
    """

    auc: float
    p_value: float
    effect: float
    words: tuple[str, ...] = ()


def compare_texts(reference: Sequence[str], production: Sequence[str]) -> ContentShift | None:
    """Compare two random samples of text, or return None if they have too few distinct rows."""
    texts = [*reference, *production]
    rows = _DistinctRows.from_contents(
        [text.encode(errors="surrogatepass") for text in texts], len(reference)
    )
    if not rows.is_testable:
        return None
    with threadpool_limits(1):
        shift = _compare_features(build_text_features([texts[index] for index in rows.indices]), rows)
    if shift.p_value >= MAX_WORDS_P_VALUE:
        return shift
    return replace(shift, words=find_typical_words(set(reference), set(production)))


def compare_embeddings(reference: Floats, production: Floats) -> ContentShift | None:
    """Compare two finite 2-D samples of equal width, or return None if they have too few distinct rows."""
    if not (reference.size and production.size):
        return None
    vectors = np.ascontiguousarray(np.vstack([reference, production], dtype=np.float64))
    # Gives both zeros one bit pattern.
    vectors += 0.0
    rows = _DistinctRows.from_contents([vector.data for vector in vectors], len(reference))
    if not rows.is_testable:
        return None
    vectors = vectors[rows.indices]
    with threadpool_limits(1):
        return _compare_features(build_embedding_features(vectors), rows)


@dataclass(frozen=True)
class _DistinctRows:
    """One index of each distinct row, in the order of their hashes, with its copy count on each side."""

    indices: Ints
    reference_counts: Ints
    production_counts: Ints

    @classmethod
    def from_contents(cls, contents: Sequence[bytes | memoryview], reference_count: int) -> Self:
        """Deduplicate `contents`, whose first `reference_count` items are the reference."""
        hashes = np.frombuffer(b"".join(hashlib.sha256(row).digest()[:8] for row in contents), "<u8")
        _, indices, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        sides = np.split(inverse, [reference_count])
        return cls(indices, *(np.bincount(side, minlength=len(indices)) for side in sides))

    @property
    def is_testable(self) -> bool:
        """Whether both sides have rows, and there are enough distinct ones."""
        has_both_sides = self.reference_counts.any() and self.production_counts.any()
        return bool(has_both_sides and len(self.indices) >= MIN_DISTINCT_ROWS)

    @property
    def labels(self) -> Ints:
        """1 for a row with more copies in production, -1 for one with more in the reference, else 0."""
        return np.sign(self.production_counts - self.reference_counts)


@dataclass(frozen=True)
class _Block:
    """The held-out scores and the sides of a block's labelled rows."""

    scores: Floats
    is_production: Mask
    training_row_count: int


def _compare_features(features: Matrix, rows: _DistinctRows) -> ContentShift:
    """Score every block but the first, and summarize the scores. `features` must not depend on the sides."""
    labels = rows.labels
    block_count = min(MAX_BLOCK_COUNT, len(labels) // MIN_BLOCK_ROWS)
    block_rows = np.array_split(np.arange(len(labels)), block_count)[1:]
    block_scores = [_score_block(features, labels, indices) for indices in block_rows]
    blocks = []
    for indices, scores in zip(block_rows, block_scores, strict=True):
        sides = labels[indices]
        if sides.min() < 0 < sides.max():
            blocks.append(_Block(scores[sides != 0], sides[sides != 0] > 0, int(indices[0])))
    # The ranks detect a shift of many rows, and the upper tail detects a small new cluster.
    p_values = [_compute_p_value(blocks, transform) for transform in (_rank_scores, _square_upper_tail)]
    p_value = min(1.0, len(p_values) * min(p_values))
    return ContentShift(_compute_auc(blocks), p_value, _estimate_effect(block_rows, block_scores, rows))


def _score_block(features: Matrix, labels: Ints, indices: Ints) -> Floats:
    """Return the scores of the rows at `indices`, from a classifier trained on the rows before them.

    The scores have a mean square of 1, so that those of different models are comparable.
    """
    training_rows = np.flatnonzero(labels[: indices[0]])
    if len(np.unique(labels[training_rows])) < 2 or not features.nnz:
        return np.zeros(len(indices))
    coefficients, intercept = fit_balanced_ridge(features[training_rows], labels[training_rows])
    scores: Floats = (features[indices] @ coefficients).astype(np.float64) + intercept
    return scores / (math.sqrt(np.square(scores).mean()) or 1)


def fit_balanced_ridge(features: Matrix, labels: Ints) -> tuple[Floats, float]:
    """Return the coefficients and the intercept of a ridge classifier of the labels -1 and 1.

    They are those of scikit-learn's RidgeClassifier, whose checks of its input take longer than the fit.
    """
    weights = len(labels) / (2 * np.bincount(labels > 0)[(labels > 0) * 1])
    roots, transposed = np.sqrt(weights).astype(features.dtype), features.T
    means = (transposed @ weights / len(labels)).astype(features.dtype)
    centred = LinearOperator(
        features.shape,
        matvec=lambda vector: roots * (features @ vector - means @ vector),
        rmatvec=lambda vector: transposed @ (roots * vector) - means * (roots @ vector),
        dtype=features.dtype,
    )
    targets = roots * labels.astype(features.dtype)
    coefficients = lsqr(centred, targets, math.sqrt(RIDGE_PENALTY), RIDGE_TOLERANCE, RIDGE_TOLERANCE)[0]
    return coefficients, -float(means @ coefficients)


def _rank_scores(scores: Floats) -> Floats:
    """Return the midranks of `scores`, from 0."""
    ordered = np.sort(scores)
    return (ordered.searchsorted(scores) + ordered.searchsorted(scores, side="right") - 1) / 2


def _square_upper_tail(scores: Floats) -> Floats:
    """Return the squared excess of `scores` over their median."""
    excesses: Floats = np.maximum(scores - np.median(scores), 0)
    return np.square(excesses)


def _compute_auc(blocks: Sequence[_Block]) -> float:
    """Return the ROC AUC over the pairs of rows that one model scored."""
    pair_count, excess = 0, 0.0
    for block in blocks:
        ranks = _rank_scores(block.scores)
        pair_count += int(block.is_production.sum() * (~block.is_production).sum())
        excess += float((ranks - ranks.mean())[block.is_production].sum())
    return 0.5 + excess / pair_count if pair_count else 0.5


def _compute_p_value(blocks: Sequence[_Block], transform: Callable[[Floats], Floats]) -> float:
    """Return the one-sided p-value of the correlation between the sides and the transformed scores.

    Each block's correlation is standardized, and weighted by the square root of its training rows. The null
    distribution is a gamma with the first three moments of the sum when sides are permuted within blocks.
    """
    statistic, variance, third_moment = 0.0, 0.0, 0.0
    for block in blocks:
        values, row_count = transform(block.scores), len(block.scores)
        if row_count < 3 or not np.ptp(values):
            continue
        values, sides = values - values.mean(), block.is_production - block.is_production.mean()
        values *= math.sqrt(block.training_row_count * (row_count - 1) / (values @ values * (sides @ sides)))
        statistic += float(values @ sides)
        variance += block.training_row_count
        third_moment += float((values**3).sum() * (sides**3).sum()) * row_count / math.perm(row_count - 1, 2)
    if not variance:
        return 1.0
    shape = 4 / max(MIN_SKEWNESS, third_moment / variance**1.5) ** 2
    return float(gammaincc(shape, max(0.0, shape + statistic * math.sqrt(shape / variance))))


def _estimate_effect(
    block_rows: Sequence[Ints], block_scores: Sequence[Floats], rows: _DistinctRows
) -> float:
    """Return production's share above a score threshold less the reference's, with the copies counted.

    Each block's threshold is chosen on the other blocks, so that the choice adds no upward bias. A block
    whose scores are all equal has no trained model, and is left out.
    """
    is_scored = np.concatenate([np.full(len(scores), np.ptp(scores) > 0) for scores in block_scores])
    order = np.argsort(-np.concatenate(block_scores), kind="stable")
    order = order[is_scored[order]]
    block_indices = np.repeat(np.arange(len(block_rows)), [len(indices) for indices in block_rows])[order]
    indices = np.concatenate(block_rows)[order]
    reference_counts, production_counts = rows.reference_counts[indices], rows.production_counts[indices]
    if not (reference_counts.any() and production_counts.any()):
        return 0.0
    excesses = production_counts / production_counts.sum() - reference_counts / reference_counts.sum()
    effect = 0.0
    for block_index in range(len(block_rows)):
        other_excesses = np.where(block_indices == block_index, 0, excesses)
        bounds = other_excesses.cumsum() - THRESHOLD_Z_SCORE * np.sqrt(np.square(other_excesses).cumsum())
        effect += float((excesses - other_excesses)[: bounds.argmax() + 1].sum())
    return min(1.0, max(0.0, effect))
