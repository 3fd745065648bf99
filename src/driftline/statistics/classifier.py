"""The domain classifier, which tells reference rows from production rows and is scored out of fold."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.binning import MISSING_BIN, Bins, assign_bins, choose_bin_count, compute_edges
from driftline.statistics.boosting import BoostedTrees
from driftline.statistics.category_encoding import CategoryEncoder
from driftline.statistics.folds import FOLD_COUNT, assign_folds, find_clusters

# Two rows per side and fold.
MIN_ROWS = 4 * FOLD_COUNT
# Held-out rows per fold for permutation importance, which ranks them once per column.
MAX_IMPORTANCE_ROWS = 1200
# Replaces infinities, so that every threshold is a finite SQL literal.
MAX_MAGNITUDE = 1e300
# Folds share training rows, so their AUCs are positively correlated. Calibrated by benchmarks/classifier.py.
FOLD_VARIANCE_INFLATION = 1.85
# A single feature's model has up to this many quantile groups, of at least this many training rows.
MAX_FEATURE_GROUPS = 16
MIN_FEATURE_GROUP_ROWS = 20
# The half-width of a 95% interval.
INTERVAL_STANDARD_ERRORS = 1.96


@dataclass(frozen=True)
class ClassifierDataset:
    """The rows of both sides, reference first, with their independent clusters and their folds.

    `is_paired` marks the rows whose entity occurs on both sides.
    """

    values: Floats
    is_production: Mask
    is_categorical: Mask
    clusters: Ints
    folds: Ints
    is_paired: Mask

    @classmethod
    def from_sides(
        cls, reference: Floats, production: Floats, is_categorical: Mask, entities: Floats | None = None
    ) -> Self:
        """Stack two 2-D arrays in which categories are hash codes and NaN is missing.

        `entities` has one code per row of both sides. The rows of an entity share a fold.
        """
        values = np.clip(np.vstack([reference, production], dtype=np.float64), -MAX_MAGNITUDE, MAX_MAGNITUDE)
        is_production = np.arange(len(values)) >= len(reference)
        clusters = find_clusters(values, is_production, entities)
        is_paired = np.zeros(len(values), bool)
        if entities is not None:
            is_paired = np.isin(entities, np.intersect1d(entities[is_production], entities[~is_production]))
        folds = assign_folds(clusters, is_production)
        return cls(values, is_production, is_categorical, clusters, folds, is_paired)

    @property
    def is_trainable(self) -> bool:
        """Whether there is a column, and every fold has rows of both sides."""
        row_counts = np.bincount(self.folds * 2 + self.is_production, minlength=2 * FOLD_COUNT)
        return bool(self.values.shape[1] and row_counts.min() > 0 and len(self.values) >= MIN_ROWS)


@dataclass(frozen=True)
class AucEstimate:
    """A cross-validated AUC."""

    auc: float
    standard_error: float

    def compute_interval(self, z: float = INTERVAL_STANDARD_ERRORS) -> tuple[float, float]:
        """Return `auc` plus and minus `z` standard errors."""
        return max(0, self.auc - z * self.standard_error), min(1, self.auc + z * self.standard_error)


class DomainClassifier:
    """Gradient-boosted trees, cross-validated on a trainable dataset. `auc` is the mean over folds."""

    def __init__(self, dataset: ClassifierDataset) -> None:
        self.dataset = dataset
        # Numeric bins do not depend on the labels, so the folds share them.
        bin_count = choose_bin_count(len(dataset.values))
        bins, edges = np.zeros(dataset.values.T.shape, np.uint8), {}
        for column in np.flatnonzero(~dataset.is_categorical).tolist():
            edges[column] = compute_edges(dataset.values[:, column], bin_count)
            bins[column] = assign_bins(dataset.values[:, column], edges[column])
        self.fold_models = [FoldModel(dataset, fold, bins, edges, bin_count) for fold in range(FOLD_COUNT)]
        self.auc = float(
            np.mean([_compute_auc(model.scores, model.test_labels) for model in self.fold_models])
        )

    def get_scores(self) -> Floats:
        """Return each row's out-of-fold score, an uncalibrated log density ratio."""
        scores = np.empty(len(self.dataset.values))
        for model in self.fold_models:
            scores[model.test_rows] = model.scores
        return scores

    def estimate_auc(self) -> AucEstimate:
        """Return `auc` with Hanley and McNeil's error, at the sample size divided by the design effect."""
        auc, is_production = self.auc, self.dataset.is_production
        sizes = np.maximum(2, np.bincount(is_production) / self._compute_design_effect())
        # The mean of their two covariance terms, because neither side is the positive class by nature.
        covariance = (auc / (2 - auc) + 2 * auc * auc / (1 + auc)) / 2 - auc * auc
        variance = (auc * (1 - auc) + (sizes.sum() - 2) * covariance) / sizes.prod()
        return AucEstimate(auc, math.sqrt(FOLD_VARIANCE_INFLATION * max(variance, 0)))

    def compute_importances(self) -> Floats:
        """Return each column's permutation importance: the held-out AUC lost when it is shuffled."""
        importances: Floats = np.mean([model.compute_importances() for model in self.fold_models], axis=0)
        return importances

    def compute_feature_aucs(self) -> Floats:
        """Return each column's cross-validated AUC as the only feature."""
        aucs: Floats = np.mean([model.compute_feature_aucs() for model in self.fold_models], axis=0)
        return aucs

    def _compute_design_effect(self) -> float:
        """Return the cluster-robust variance of `auc` divided by its variance for independent rows."""
        clusters, cluster_count = self.dataset.clusters, int(self.dataset.clusters.max()) + 1
        if cluster_count == len(clusters):
            return 1
        # Each row's term in its fold's AUC - 0.5.
        terms = np.empty(len(clusters))
        for model in self.fold_models:
            labels, ranks = model.test_labels, _compute_midranks(model.scores, model.scores)
            terms[model.test_rows] = (ranks - 0.5) * (labels - labels.mean()) / (labels.var() * len(labels))
        # A paired entity measures the shift by itself, so only its deviation from the mean is sampling error.
        terms[self.dataset.is_paired] -= terms.mean()
        if not terms.any():
            return 1
        variance_ratio = float(np.square(np.bincount(clusters, terms)).sum() / np.square(terms).sum())
        # The small-sample correction, with one degree of freedom lost per fold and side.
        return max(1, variance_ratio * cluster_count / max(1, cluster_count - 2 * FOLD_COUNT))


class FoldModel:
    """The trees trained on the other folds, and their scores on this fold's rows."""

    def __init__(
        self, dataset: ClassifierDataset, fold: int, bins: Bins, edges: dict[int, Floats], bin_count: int
    ) -> None:
        """Fit the model. `bins`, of shape (columns, rows), and `edges` cover the numeric columns."""
        # Clusters are numbered in pseudo-random order, so every nth of these rows is a random sample.
        rows = np.lexsort([dataset.is_production, dataset.clusters])
        training_rows, self.test_rows = rows[dataset.folds[rows] != fold], rows[dataset.folds[rows] == fold]
        self.training_labels = dataset.is_production[training_rows]
        self.test_labels = dataset.is_production[self.test_rows]
        self.bin_count, self.edges, bins = bin_count, dict(edges), bins.copy()
        self.encoders: dict[int, CategoryEncoder] = {}
        for column in np.flatnonzero(dataset.is_categorical).tolist():
            codes = dataset.values[:, column]
            self.encoders[column] = CategoryEncoder.fit(codes[training_rows], self.training_labels)
            rates = self.encoders[column].encode(codes)
            self.edges[column] = compute_edges(rates[training_rows], bin_count)
            bins[column] = assign_bins(rates, self.edges[column])
        self.training_bins = bins.take(training_rows, axis=1)
        self.test_bins = bins.take(self.test_rows, axis=1)
        self.trees = BoostedTrees.fit(self.training_bins, self.training_labels, bin_count)
        self.scores: Floats = self.trees.evaluate_trees(self.test_bins).sum(axis=0)

    def compute_importances(self) -> Floats:
        """Return the AUC lost on this fold when each column is shuffled: 0 if no tree uses it."""
        step = math.ceil(len(self.test_rows) / MAX_IMPORTANCE_ROWS)
        rows = np.concatenate([np.flatnonzero(self.test_labels == side)[::step] for side in (False, True)])
        bins, labels = self.test_bins.take(rows, axis=1), self.test_labels[rows]
        permutation = np.random.default_rng(0).permutation(len(rows))
        leaf_values = self.trees.evaluate_trees(bins)
        auc, importances = _compute_auc(leaf_values.sum(axis=0), labels), np.zeros(len(bins))
        for column in self.trees.get_used_columns():
            original, affected_trees = bins[column].copy(), self.trees.find_trees(column)
            bins[column] = original[permutation]
            permuted_values = leaf_values.copy()
            permuted_values[affected_trees] = self.trees.evaluate_trees(bins, affected_trees)
            importances[column] = auc - _compute_auc(permuted_values.sum(axis=0), labels)
            bins[column] = original
        return importances

    def compute_feature_aucs(self) -> Floats:
        """Return each column's AUC on this fold, scoring a row by production's share of its group."""
        scores = self.test_bins.astype(np.float64)
        group_count = min(MAX_FEATURE_GROUPS, max(2, len(self.training_labels) // MIN_FEATURE_GROUP_ROWS))
        # The bins of a categorical column are already in order of that share.
        for column in self.edges.keys() - self.encoders.keys():
            bins = self.training_bins[column]
            counts = np.bincount(bins, minlength=self.bin_count)
            groups = 1 + (group_count * (counts.cumsum() - counts / 2) / len(bins)).astype(np.int64)
            groups[MISSING_BIN] = 0
            production_counts = np.bincount(groups, np.bincount(bins, self.training_labels, self.bin_count))
            rates = (production_counts + 1) / (np.bincount(groups, counts) + 2)
            scores[column] = rates[groups][self.test_bins[column]]
        return np.array([_compute_auc(column_scores, self.test_labels) for column_scores in scores])


def _compute_auc(scores: Floats, labels: Mask) -> float:
    """Return the ROC AUC. Importing scipy's or scikit-learn's takes longer than fitting the classifier."""
    return float(_compute_midranks(np.sort(scores[labels]), scores[~labels]).mean())


def _compute_midranks(scores: Floats, population: Floats) -> Floats:
    """Return the share of `population` below each of `scores`, counting a tie as a half."""
    ordered = np.sort(population)
    return (ordered.searchsorted(scores) + ordered.searchsorted(scores, side="right")) / (2 * len(ordered))
