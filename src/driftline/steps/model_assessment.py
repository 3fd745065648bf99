"""Measures one monitor's model in each window and segment, against the current reference."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyRelation
from threadpoolctl import threadpool_limits

from driftline.alerts.classification import MonitorClassifier
from driftline.alerts.samples import MonitorSamples
from driftline.messages.performance import NO_INTERVAL_NOTE
from driftline.performance.assessment import SegmentAssessor
from driftline.performance.estimates import MetricEstimator
from driftline.performance.impact import FeatureImpact, rank_features
from driftline.performance.outcomes import OutcomeSums, SampledOutcomes
from driftline.performance.segments import SegmentPerformance
from driftline.performance.verdict_history import SegmentLabel
from driftline.planning.plan import WHOLE_TABLE, Monitor, Window
from driftline.planning.tasks import create_score_range_error
from driftline.runtime.progress import ProgressLog
from driftline.statistics.density_ratio import DensityRatios, estimate_density_ratios
from driftline.statistics.processes import map_fits
from driftline.steps.losses import MonitorLosses

# A class is missed if it is never predicted where this many predictions of it were to be expected.
MIN_EXPECTED_PREDICTIONS = 10


@dataclass(frozen=True)
class WindowMeasurement:
    """A window's assessments by segment id, before earlier verdicts and stored expectations apply."""

    monitor: Monitor
    window: Window
    segments: dict[int, SegmentPerformance]
    impacts: list[FeatureImpact]
    has_drift: bool
    estimate_note: str | None


def measure_model(
    monitor: Monitor,
    losses: DuckDBPyRelation,
    samples: MonitorSamples,
    labels: Mapping[int, SegmentLabel],
    progress: ProgressLog,
) -> list[WindowMeasurement]:
    """Return the measurement of every window that has a labelled reference."""
    assert monitor.task
    sums, assessor = MonitorLosses(monitor, monitor.task, losses), None
    measurements = []
    is_unscaled = monitor.task.name == "binary" and monitor.settings.decision_threshold is None
    if is_unscaled and sums.get_sums(True, WHOLE_TABLE).invalid_share:
        raise create_score_range_error(str(monitor.settings.prediction_column))
    # Small fits are slower on several threads, which dbt's own threads compete with.
    with threadpool_limits(1):
        windows = progress.track_items(monitor.windows, f"{monitor.name}: assessing the model in window")
        for window, ratios in zip(windows, _estimate_ratios(samples), strict=True):
            if assessor is None or monitor.is_rolling:
                assessor = ReferenceAssessor(sums, samples.with_baseline(window.baseline), window)
            if assessor.get_segment(WHOLE_TABLE).reference.labelled_count:
                measurements.append(assessor.measure_window(window, ratios, labels))
    return measurements


def _estimate_ratios(samples: MonitorSamples) -> Iterator[DensityRatios]:
    windows = samples.monitor.windows
    if not samples.monitor.settings.adversarial:
        return map(estimate_density_ratios, [None] * len(windows))
    datasets = (
        MonitorClassifier(samples.with_baseline(window.baseline)).create_ratio_dataset(window)
        for window in windows
    )
    return map_fits(estimate_density_ratios, datasets, len(windows))


class ReferenceAssessor:
    """Assesses the windows that share the reference of `first_window`."""

    def __init__(self, losses: MonitorLosses, samples: MonitorSamples, first_window: Window) -> None:
        self.losses, self.monitor, self.first_window = losses, samples.monitor, first_window
        self.outcomes = SampledOutcomes(samples, losses.layout.task, losses.labels)
        self.estimator = MetricEstimator(self.outcomes)
        self._segments: dict[int, SegmentAssessor] = {}

    def get_segment(self, segment_id: int) -> SegmentAssessor:
        """Return the assessor of a segment."""
        if segment_id not in self._segments:
            baseline, window_id = self.first_window.baseline, None
            reference = self.losses.get_sums(baseline is None, segment_id)
            if baseline is not None:
                reference, window_id = (
                    reference.select(baseline.start, len(baseline)),
                    self.first_window.window_id,
                )
                reference = reference.select_rows(~self.monitor.schedule.get_ignored_mask(reference.buckets))
            rankings = self.losses.get_rankings(True, segment_id, window_id)
            self._segments[segment_id] = SegmentAssessor(self.outcomes, segment_id, reference, rankings)
        return self._segments[segment_id]

    def measure_window(
        self, window: Window, ratios: DensityRatios, labels: Mapping[int, SegmentLabel]
    ) -> WindowMeasurement:
        """Return the measurement of the whole window, of its features, and of each segment that it has."""
        outcome = self.estimator.estimate_window(window, ratios)
        estimator, note = (
            (None, outcome) if isinstance(outcome, str) else (outcome, outcome.extrapolation_note)
        )
        has_intervals = self.get_segment(WHOLE_TABLE).is_variation_known(
            window, self.losses.get_sums(False, WHOLE_TABLE)
        )
        sums = self._select_segments(window)
        min_rows = self.monitor.settings.min_rows
        segment_count = sum(own.row_count >= min_rows for key, own in sums.items() if key != WHOLE_TABLE)
        segments = {}
        for segment_id, own in sums.items():
            assessor, estimates = self.get_segment(segment_id), None
            if estimator:
                estimates = estimator.estimate_segment(segment_id, own.row_count, own.labelled_count)
            assessments = assessor.assess_metrics(
                window,
                self.losses.get_sums(False, segment_id),
                self.losses.get_rankings(False, segment_id, window.window_id),
                estimates.without_intervals() if estimates and not has_intervals else estimates,
                segment_count,
            )
            segments[segment_id] = SegmentPerformance(
                assessments,
                label=(None, None) if segment_id == WHOLE_TABLE else labels[segment_id],
                row_count=own.row_count,
                labelled_count=own.labelled_count,
                has_time=self.monitor.schedule.has_time,
                is_provisional=bool(window.is_provisional),
                is_extrapolated=bool(estimator and estimator.extrapolation_note),
                unpredicted_class_count=own.count_unpredicted_classes(
                    assessor.reference, MIN_EXPECTED_PREDICTIONS
                ),
                invalid_share=own.invalid_share,
                expected_invalid_share=self._get_expected_invalid_share(segment_id, own),
            )
        if not estimator:
            return WindowMeasurement(self.monitor, window, segments, [], False, note)
        impacts = rank_features(estimator, segments[WHOLE_TABLE].assessments[0])
        note = note or (None if has_intervals else NO_INTERVAL_NOTE)
        return WindowMeasurement(self.monitor, window, segments, impacts, estimator.has_drift, note)

    def _select_segments(self, window: Window) -> dict[int, OutcomeSums]:
        """Return the sums of the whole window, and of each segment that has rows in it."""
        sums = {
            segment_id: self.losses.get_sums(False, segment_id).select(window.first_bucket, window.span)
            for segment_id in (WHOLE_TABLE, *self.losses.segment_ids)
        }
        return {key: own for key, own in sums.items() if own.row_count or key == WHOLE_TABLE}

    def _get_expected_invalid_share(self, segment_id: int, own: OutcomeSums) -> float | None:
        if segment_id != WHOLE_TABLE or own.row_count < self.monitor.settings.min_rows:
            return None
        # Invalid probabilities never become a rolling baseline.
        return 0 if self.monitor.is_rolling else self.get_segment(WHOLE_TABLE).reference.invalid_share
