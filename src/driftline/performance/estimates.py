"""The metrics to expect in a window before its labels arrive, if only the features have moved.

The estimator is doubly robust: an outcome model predicts each production row's losses, and its out-of-fold
residuals on the reference, weighted by the density ratio, correct it.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftline.alerts.classification import MonitorClassifier
from driftline.alerts.policy import POLICY
from driftline.messages import performance as messages
from driftline.performance.outcomes import SampledOutcomes, read_task_columns
from driftline.planning.plan import WHOLE_TABLE, Window
from driftline.planning.sampling import Sample
from driftline.statistics.arrays import Floats, Ints, Mask
from driftline.statistics.attribution import AdditiveModel
from driftline.statistics.density_ratio import (
    MAX_WEIGHT,
    DensityRatios,
    compute_effective_sample_size,
)
from driftline.statistics.folds import FOLD_COUNT
from driftline.statistics.influence import compute_deviations, subtract_deviation
from driftline.statistics.outcome_model import ModelRows, OutcomeModel

# The interval is meant to hold the realized value in 99% of windows.
STANDARD_DEVIATIONS = 2.58
# Both models are imperfect, so the interval grows by this share of the expected change.
CHANGE_MARGIN = 1 / 3
# Past this share of rows that the reference hardly has, the estimate is an extrapolation.
MAX_UNMATCHED_SHARE = 0.25
# The weighted correction counts half when the weighted rows are worth this many.
HALF_CORRECTION_ROWS = 500
# The outcome model has a probability for each row and class.
MAX_CLASSES = 200
MIN_LABELLED_ROWS = 30


@dataclass(frozen=True)
class Estimates:
    """For each metric, the expected change from the reference's value, and the half-width of its interval."""

    changes: Floats
    half_widths: Floats
    # The part of the half-width that is doubt about the expected change itself.
    change_errors: Floats

    def without_intervals(self) -> Estimates:
        """Return the estimates with unknown half-widths."""
        return replace(self, half_widths=np.full_like(self.half_widths, np.nan))


class MetricEstimator:
    """What one reference teaches about every window."""

    def __init__(self, outcomes: SampledOutcomes) -> None:
        self.outcomes, self.monitor, self.layout = outcomes, outcomes.monitor, outcomes.layout
        self.classifier = MonitorClassifier(outcomes.samples)
        # A month or an hour recurs, so the outcome model may use it, although the density ratio may not.
        self.features = [feature for feature in self.classifier.features if feature.artefact != "identifier"]
        self.is_categorical = np.array([not feature.type.is_ordered for feature in self.features], bool)
        self._residual_deviations: dict[int, tuple[Floats, Floats]] = {}

    def estimate_window(self, window: Window, ratios: DensityRatios) -> WindowEstimator | str:
        """Return the window's estimator, or the reason why it has none."""
        if not self.monitor.settings.adversarial:
            return messages.NO_CLASSIFIER_NOTE
        if self.layout.task.has_classes and len(np.unique(self.outcomes.columns["actual"])) > MAX_CLASSES:
            return messages.TOO_MANY_CLASSES_NOTE.format(count=MAX_CLASSES)
        sample = self.classifier.sample_window(window)
        sample = sample[~np.isnan(read_task_columns(self.monitor, sample)["predicted"])]
        has_rows = window.production_rows >= self.monitor.settings.min_rows and len(sample)
        if (
            not has_rows
            or len(self.outcomes.rows) < MIN_LABELLED_ROWS
            or not self.outcomes.get_influence(WHOLE_TABLE)
        ):
            return messages.TOO_FEW_ROWS_NOTE
        return WindowEstimator(self, sample, ratios)

    def read_rows(self, sample: Sample) -> ModelRows:
        """Return what the outcome model reads of a sample."""
        indexes = [feature.column.index for feature in self.features]
        return ModelRows(read_task_columns(self.monitor, sample), sample.values[:, indexes])

    @cached_property
    def outcome_model(self) -> OutcomeModel:
        """The model of each row's losses."""
        return OutcomeModel(
            self.layout, self.read_rows(self.outcomes.rows), self.is_categorical, self._assign_folds()
        )

    @cached_property
    def additive_model(self) -> AdditiveModel:
        """The model of each feature's effect on the headline metric."""
        influence = self.outcomes.get_influence(WHOLE_TABLE)
        assert influence
        values = influence.apply(self.outcome_model.fitted_vectors)[:, 0]
        return AdditiveModel(self.read_rows(self.outcomes.rows).features, self.is_categorical, values)

    def get_residual_deviations(self, segment_id: int) -> tuple[Floats, Floats]:
        """Return the standard deviation of the outcome model's error in one row, and between windows."""
        if segment_id not in self._residual_deviations:
            outcomes, expected = self.outcomes, self.outcome_model.held_out_vectors
            influence, mask = (
                outcomes.get_influence(segment_id),
                outcomes.get_segment_mask(outcomes.rows, segment_id),
            )
            assert influence
            by_row = compute_deviations(influence.apply(outcomes.vectors[mask] - expected[mask]))
            (realized, counts), (estimated, _) = (
                outcomes.compute_by_window(vectors, segment_id) for vectors in (outcomes.vectors, expected)
            )
            by_window = np.zeros_like(by_row)
            if len(counts) >= POLICY.min_windows:
                total = compute_deviations(np.nan_to_num(realized - estimated))
                by_window = subtract_deviation(total, by_row * math.sqrt((1 / counts).mean()))
                by_window *= 1 + 2.5 / len(counts)
            self._residual_deviations[segment_id] = by_row, by_window
        return self._residual_deviations[segment_id]

    def _assign_folds(self) -> Ints:
        """Keep each window in one fold, so that residuals show the error on a window that was not seen."""
        by_row, by_window = np.arange(len(self.outcomes.rows)) % FOLD_COUNT, self.outcomes.window_indexes
        if by_window is None or len(np.unique(by_window % FOLD_COUNT)) < FOLD_COUNT:
            return by_row
        return by_window % FOLD_COUNT


class WindowEstimator:
    """Applies both models to one window's sample."""

    def __init__(self, estimator: MetricEstimator, sample: Sample, ratios: DensityRatios) -> None:
        self.estimator, self.outcomes, self.sample = estimator, estimator.outcomes, sample
        self.rows = estimator.read_rows(sample)
        self.vectors = estimator.outcome_model.predict(self.rows)
        reference, production = ratios
        self.has_drift = bool(np.ptp(reference) > 0)
        self.unmatched_share = float((production > MAX_WEIGHT).mean())
        self.weights = np.ones(len(self.outcomes.rows))
        if self.has_drift:
            # The ratios are of a prefix of the reference's sample.
            indexes = np.minimum(self.outcomes.indexes, len(reference))
            self.weights = np.append(np.minimum(reference, MAX_WEIGHT), 0)[indexes]

    @property
    def extrapolation_note(self) -> str | None:
        """Says so if much of the window is unlike every reference row."""
        is_extrapolated = self.unmatched_share > MAX_UNMATCHED_SHARE
        return messages.EXTRAPOLATED_NOTE.format(share=self.unmatched_share) if is_extrapolated else None

    def estimate_segment(self, segment_id: int, row_count: int, labelled_count: int) -> Estimates | None:
        """Return the estimates for a segment of `row_count` rows, or None if a side has too few of them."""
        outcomes, influence = self.outcomes, self.outcomes.get_influence(segment_id)
        is_own, in_reference = (
            outcomes.get_segment_mask(each, segment_id) for each in (self.sample, outcomes.rows)
        )
        if not influence or not is_own.any() or row_count < outcomes.monitor.settings.min_rows:
            return None
        by_row, by_window = self.estimator.get_residual_deviations(segment_id)
        correlation = float(by_window[0] / by_row[0]) ** 2 if by_row[0] else 0
        weights = self._shrink_weights(in_reference, correlation)
        model, uniform = self.estimator.outcome_model, in_reference / in_reference.sum()
        # Held-out residuals say only how the weights move the mean. Their own mean depends on the folds.
        residuals = weights @ outcomes.vectors - uniform @ model.fitted_vectors
        residuals -= (weights - uniform) @ model.held_out_vectors
        expected = outcomes.layout.compute_metrics(
            row_count * (self.vectors[is_own].mean(axis=0) + residuals)
        )
        # The sample's own error cancels in this difference, which is added to the reference's exact value.
        changes = expected - influence.values
        unsampled = compute_deviations(influence.apply(self.vectors[is_own]))
        unsampled *= math.sqrt(max(1 / is_own.sum() + 1 / (labelled_count or row_count) - 2 / row_count, 0))
        scale = self._compute_spread_ratio(float(expected[0]), float(influence.values[0]))
        change_errors = np.hypot(scale * by_row * np.linalg.norm(weights), unsampled)
        sampling_errors = scale * by_row / math.sqrt(labelled_count or row_count)
        biases = np.array([metric.sampling_bias for metric in outcomes.layout.metrics]) * sampling_errors
        half_widths = STANDARD_DEVIATIONS * np.hypot(
            change_errors, np.hypot(sampling_errors, scale * by_window)
        )
        margins = (CHANGE_MARGIN + self.unmatched_share) * np.abs(changes)
        return Estimates(changes, half_widths + margins + biases, STANDARD_DEVIATIONS * change_errors)

    def _compute_spread_ratio(self, expected: float, reference: float) -> float:
        """Return how much more the window's losses vary than the reference's, from its headline metric."""
        if self.outcomes.layout.task.has_classes:
            expected, reference = (math.sqrt(max(each * (1 - each), 0)) for each in (expected, reference))
        return max(expected / reference, 1) if reference > 0 else 1

    def _shrink_weights(self, is_used: Mask, correlation: float) -> Floats:
        """Return weights that sum to 1, and are nearer to uniform the fewer independent rows they are worth.

        `correlation` is that of the residuals within one of the reference's windows.
        """
        weights, uniform = self.weights * is_used, is_used / is_used.sum()
        if not (count := compute_effective_sample_size(weights)):
            return uniform
        if (windows := self.outcomes.window_indexes) is not None:
            window_count = compute_effective_sample_size(np.bincount(windows, weights).astype(np.float64))
            count = 1 / (1 / count + correlation / window_count)
        share = (1 - self.unmatched_share) * count / (count + HALF_CORRECTION_ROWS)
        shrunk: Floats = (1 - share) * uniform + share * weights / weights.sum()
        return shrunk
