"""The density ratio as explicit decision trees, which SQL evaluates on every reference row."""

from dataclasses import dataclass, replace

import numpy as np

from driftline.statistics.arrays import Floats
from driftline.statistics.binning import MISSING_BIN
from driftline.statistics.boosting import TREE_COUNT, UNSPLIT
from driftline.statistics.classifier import ClassifierDataset, DomainClassifier, FoldModel
from driftline.statistics.density_ratio import MAX_WEIGHT, fit_calibration
from driftline.statistics.folds import FOLD_COUNT


@dataclass(frozen=True)
class Leaf:
    """A terminal node."""

    value: float


@dataclass(frozen=True)
class Split:
    """A row takes `matched` if its value is missing and `matches_missing`, at most `threshold`, or listed."""

    feature_index: int
    threshold: float | None
    categories: tuple[float, ...]
    matches_missing: bool
    matched: Leaf | Split
    unmatched: Leaf | Split


@dataclass(frozen=True)
class TreeEnsemble:
    """The trees of one fold."""

    intercept: float
    trees: tuple[Leaf | Split, ...]


@dataclass(frozen=True)
class RatioForest:
    """ratio = exp(min(ln(max_weight), ensemble.intercept + slope * sum of the ensemble's leaves))."""

    slope: float
    max_weight: float
    ensembles: tuple[TreeEnsemble, ...]


def fit_ratio_forest(dataset: ClassifierDataset, key_codes: Floats) -> RatioForest | None:
    """Return the density ratio's trees, or None if a fold would lack rows of either side.

    `key_codes` has one non-negative integer code per row of both sides. Ensemble number
    `key_code % len(ensembles)`, or 0 for NaN, is not trained on the reference rows with that code.
    """
    keyless_folds = dataset.folds * dataset.is_production
    folds = np.where(np.isnan(key_codes), keyless_folds, np.nan_to_num(key_codes) % FOLD_COUNT)
    keyed_dataset = replace(dataset, folds=folds.astype(np.int64))
    if not keyed_dataset.is_trainable:
        return None
    classifier = DomainClassifier(keyed_dataset)
    # Copies of a row under different keys leak across these folds, which would inflate the slope.
    splits_clusters = len(np.unique(dataset.clusters * FOLD_COUNT + folds)) > dataset.clusters.max() + 1
    intercept, slope = fit_calibration(
        DomainClassifier(dataset) if splits_clusters and dataset.is_trainable else classifier
    )
    ensembles = tuple(
        TreeEnsemble(intercept, tuple(_export_tree(model, tree) for tree in range(TREE_COUNT)))
        for model in classifier.fold_models
    )
    return RatioForest(slope, MAX_WEIGHT, ensembles)


def _export_tree(model: FoldModel, tree: int) -> Leaf | Split:
    """Nest a tree's sequence of splits, from the last to the first."""
    trees = model.trees
    nodes: list[Leaf | Split] = [Leaf(value) for value in trees.leaves[tree].tolist()]
    for split in np.flatnonzero(trees.thresholds[tree] != UNSPLIT)[::-1]:
        parent, column = int(trees.parents[tree, split]), int(trees.columns[tree, split])
        last_left_bin = int(trees.thresholds[tree, split])
        nodes[parent] = _export_split(model, column, last_left_bin, nodes[parent], nodes[split + 1])
    return nodes[0]


def _export_split(
    model: FoldModel, column: int, last_left_bin: int, left: Leaf | Split, right: Leaf | Split
) -> Split:
    """Convert a test on bin indices to a test on values."""
    if last_left_bin == MISSING_BIN:
        return Split(column, None, (), True, left, right)
    threshold = float(model.edges[column][last_left_bin - 1])
    if (encoder := model.encoders.get(column)) is None:
        return Split(column, threshold, (), True, left, right)
    # Rare and unseen categories take `unmatched`, so the categories of the other branch are listed.
    is_pooled_left = encoder.pooled_rate <= threshold
    codes = encoder.codes[(encoder.rates <= threshold) != is_pooled_left]
    matched, unmatched = (right, left) if is_pooled_left else (left, right)
    categories = tuple(codes[~np.isnan(codes)].tolist())
    return Split(column, None, categories, bool(np.isnan(codes).any()), matched, unmatched)
