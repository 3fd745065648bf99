"""Learns from the reference what to expect of a row's target, given its features and its prediction."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.folds import FOLD_COUNT
from driftline.statistics.metrics import divide
from driftline.statistics.tasks import MAX_MAGNITUDE
from driftline.statistics.totals import Columns, TotalsLayout

# With fewer rows, a validation set cannot tell when to stop, and the model is a constant.
MIN_BOOSTED_ROWS = 100
# A category's mean is shrunk as if it had this many more rows at the overall mean.
CATEGORY_PRIOR_ROWS = 20
# Bounds the logarithm of a probability of 0.
MIN_PROBABILITY = 1e-4
# A row's expected outcome is spread over at most this many of its likeliest classes.
MAX_CANDIDATE_CLASSES = 10


@dataclass(frozen=True)
class ModelRows:
    """The columns that a task's SQL reads, and a matrix of features in which categories are hash codes."""

    columns: Columns
    features: Floats

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: Mask | Ints) -> ModelRows:
        return ModelRows({name: values[rows] for name, values in self.columns.items()}, self.features[rows])


class BoostedRegressor:
    """Gradient-boosted trees with early stopping, on inputs whose categories are target-encoded."""

    def __init__(self, inputs: Floats, is_categorical: Mask, targets: Floats) -> None:
        self.mean = float(targets.mean())
        self.scale = float(np.abs(targets - self.mean).mean())
        self.trees = None
        if len(targets) < MIN_BOOSTED_ROWS or not self.scale:
            return
        targets, self.encodings = (targets - self.mean) / self.scale, {}
        for column in np.flatnonzero(is_categorical).tolist():
            codes, indexes, counts = np.unique(inputs[:, column], return_inverse=True, return_counts=True)
            means = np.bincount(indexes, targets) / (counts + CATEGORY_PRIOR_ROWS)
            self.encodings[column] = codes, np.where(counts >= CATEGORY_PRIOR_ROWS / 2, means, 0)
        self.is_used = ~np.isnan(inputs).all(axis=0)
        self.trees = HistGradientBoostingRegressor(
            max_iter=100,
            learning_rate=0.15,
            max_leaf_nodes=31,
            min_samples_leaf=20,
            early_stopping=True,
            validation_fraction=0.15,
            n_iter_no_change=20,
            random_state=0,
        ).fit(self._encode_inputs(inputs), targets)

    def predict(self, inputs: Floats) -> Floats:
        """Return the expected target of each row."""
        if self.trees is None:
            return np.full(len(inputs), self.mean)
        predictions: Floats = self.mean + self.scale * self.trees.predict(self._encode_inputs(inputs))
        return predictions

    def _encode_inputs(self, inputs: Floats) -> Floats:
        encoded = np.clip(inputs, -MAX_MAGNITUDE, MAX_MAGNITUDE)
        for column, (codes, means) in self.encodings.items():
            indexes = codes.searchsorted(inputs[:, column])
            is_known = indexes < codes.searchsorted(inputs[:, column], side="right")
            encoded[:, column] = np.append(means, 0)[np.where(is_known, indexes, -1)]
        return encoded[:, self.is_used]


class LossModel:
    """For regression: predicts a row's signed and absolute error, and scales the other losses from them."""

    def __init__(self, layout: TotalsLayout, rows: ModelRows, is_categorical: Mask) -> None:
        self.layout = layout
        errors, actual = rows.columns["predicted"] - rows.columns["actual"], rows.columns["actual"]
        self.regressors = [
            BoostedRegressor(self._list_inputs(rows), np.append(is_categorical, False), targets)
            for targets in (errors, np.abs(errors))
        ]
        self.nonzero_share = float((actual != 0).mean())
        self.factors = {"squared_error": 1.0, "relative_error": 1.0}
        expected, observed = self.predict(rows), layout.spread_rows(rows.columns).sum(axis=0)
        for name in self.factors:
            index = layout.offsets[name]
            self.factors[name] = float(np.nan_to_num(divide(observed[index], expected[:, index].sum())))

    def predict(self, rows: ModelRows) -> Floats:
        """Return each row's expected vector of the layout."""
        error, absolute = (regressor.predict(self._list_inputs(rows)) for regressor in self.regressors)
        absolute, predicted, ones = np.maximum(absolute, 0), rows.columns["predicted"], np.ones(len(rows))
        squared, offset = self.factors["squared_error"] * absolute**2, predicted - self.layout.task.center
        relative = np.nan_to_num(divide(absolute, np.maximum(np.abs(predicted - error), absolute)))
        terms = {
            "row_count": ones,
            "error": error,
            "absolute_error": absolute,
            "squared_error": squared,
            "nonzero_count": self.nonzero_share * ones,
            "relative_error": self.factors["relative_error"] * relative,
            "deviation": offset - error,
            "squared_deviation": offset**2 - 2 * offset * error + squared,
        }
        return np.column_stack([terms[name] for name in self.layout.task.terms_sql])

    def spread(self, rows: ModelRows, expectations: Floats) -> csr_array:
        """Return `expectations`, which are vectors already, as a sparse matrix."""
        return csr_array(expectations)

    @staticmethod
    def _list_inputs(rows: ModelRows) -> Floats:
        return np.column_stack([rows.features, rows.columns["predicted"]])


class CalibrationModel:
    """For classification: calibrates the scores or, without any, learns the chance of a hit from features."""

    def __init__(self, layout: TotalsLayout, rows: ModelRows, is_categorical: Mask, labels: Floats) -> None:
        """`labels` has a target value for each class. With a threshold, the positive one is last."""
        self.layout, self.task, self.labels = layout, layout.task, labels
        actual, predicted = self._get_actual_indexes(rows), self._get_predicted_indexes(rows)
        # The last row stands for a predicted label that the reference lacks, which is never a hit.
        confusion = np.zeros((len(labels) + 1, len(labels)))
        np.add.at(confusion, (predicted, actual), 1)
        confusion += confusion.sum(axis=0) / len(rows)
        self.confusion = confusion / confusion.sum(axis=1, keepdims=True)
        self.sorted_scores = np.sort(rows.columns["predicted"])
        self.calibrator, self.regressor = None, None
        if self.task.rankings and len(np.unique(actual)) > 1:
            self.calibrator = LogisticRegression(max_iter=500).fit(self._transform_scores(rows), actual)
        else:
            confidences = self._get_confidences(self.confusion[predicted], predicted)
            self.regressor = BoostedRegressor(
                self._list_inputs(rows, predicted),
                np.append(is_categorical, True),
                (predicted == actual) - confidences,
            )

    def predict(self, rows: ModelRows) -> Floats:
        """Return each row's probability of each label."""
        if self.calibrator is not None:
            probabilities = np.zeros((len(rows), len(self.labels)))
            probabilities[:, self.calibrator.classes_] = self.calibrator.predict_proba(
                self._transform_scores(rows)
            )
            return probabilities
        assert self.regressor
        predicted = self._get_predicted_indexes(rows)
        probabilities = self.confusion[predicted]
        confidences = self._get_confidences(probabilities, predicted)
        is_predicted = predicted[:, None] == np.arange(len(self.labels))
        corrections = self.regressor.predict(self._list_inputs(rows, predicted))
        hits = (np.clip(confidences + corrections, 0, 1) * is_predicted.any(axis=1))[:, None]
        others = np.where(is_predicted, 0, probabilities + MIN_PROBABILITY**3)
        shares = np.nan_to_num(divide(others, others.sum(axis=1, keepdims=True)))
        return np.where(is_predicted, hits, (1 - hits) * shares)

    def spread(self, rows: ModelRows, expectations: Floats) -> csr_array:
        """Return each row's vectors under its possible labels, weighted by their probabilities."""
        candidates = np.argsort(-expectations, axis=1, kind="stable")[:, :MAX_CANDIDATE_CLASSES]
        weights = np.take_along_axis(expectations, candidates, axis=1)
        weights = np.nan_to_num(divide(weights, weights.sum(axis=1, keepdims=True)), nan=1)
        owners = np.arange(len(rows)).repeat(candidates.shape[1])
        columns = {name: values[owners] for name, values in rows.columns.items()}
        vectors = self.layout.spread_rows(columns | {"actual": self.labels[candidates.ravel()]})
        return csr_array((weights.ravel(), (owners, np.arange(len(owners))))) @ vectors

    def _transform_scores(self, rows: ModelRows) -> Floats:
        """Return the logarithms of the probabilities, or of the ranks of scores on another scale."""
        scores = np.column_stack([rows.columns[name] for name, _ in self.task.rankings])
        if not self.task.has_probabilities:
            ranks = self.sorted_scores.searchsorted(scores) + self.sorted_scores.searchsorted(scores, "right")
            scores = ranks / (2 * len(self.sorted_scores))
        if self.task.threshold is not None:
            scores = np.column_stack([scores, 1 - scores])
        return np.log(np.clip(np.nan_to_num(scores), MIN_PROBABILITY, 1))

    def _get_actual_indexes(self, rows: ModelRows) -> Ints:
        if self.task.threshold is None:
            return self.labels.searchsorted(rows.columns["actual"])
        return np.asarray(rows.columns["actual"] == self.task.positive_class, np.int64)

    def _get_predicted_indexes(self, rows: ModelRows) -> Ints:
        predicted = rows.columns["predicted"]
        if self.task.threshold is not None:
            return (predicted >= self.task.threshold).astype(np.int64)
        return np.where(
            np.isin(predicted, self.labels), self.labels.searchsorted(predicted), len(self.labels)
        )

    @staticmethod
    def _get_confidences(probabilities: Floats, predicted: Ints) -> Floats:
        return np.pad(probabilities, ((0, 0), (0, 1)))[np.arange(len(predicted)), predicted]

    @staticmethod
    def _list_inputs(rows: ModelRows, predicted: Ints) -> Floats:
        return np.column_stack([rows.features, predicted])


class OutcomeModel:
    """The mean of one model per fold of the labelled reference rows."""

    def __init__(self, layout: TotalsLayout, rows: ModelRows, is_categorical: Mask, folds: Ints) -> None:
        task = layout.task
        labels = np.unique(rows.columns["actual"])
        if task.threshold is not None and task.positive_class is not None:
            labels = np.array([np.nextafter(task.positive_class, -np.inf), task.positive_class])

        def fit_fold(fold: int) -> tuple[CalibrationModel | LossModel, Floats]:
            training = rows[folds != fold]
            model = (
                CalibrationModel(layout, training, is_categorical, labels)
                if task.has_classes
                else LossModel(layout, training, is_categorical)
            )
            return model, model.predict(rows)

        # scikit-learn releases the GIL. Its limit on OpenMP threads holds only in the thread that sets it.
        with ThreadPoolExecutor(
            FOLD_COUNT, initializer=threadpool_limits, initargs=(1, "openmp")
        ) as executor:
            fits = list(executor.map(fit_fold, range(FOLD_COUNT)))
        self.models, expectations = [model for model, _ in fits], np.array([each for _, each in fits])
        # What `predict` gives for the reference's rows, and what the model that did not see each row gives.
        self.fitted_vectors = self.models[0].spread(rows, expectations.mean(axis=0))
        self.held_out_vectors = self.models[0].spread(rows, expectations[folds, np.arange(len(rows))])

    def predict(self, rows: ModelRows) -> csr_array:
        """Return the expected vector of each row, which needs no label."""
        return self.models[0].spread(rows, np.mean([model.predict(rows) for model in self.models], axis=0))
