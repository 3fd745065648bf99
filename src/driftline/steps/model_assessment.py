"""Assesses one monitor's model in each window and segment."""

from collections.abc import Iterator
from dataclasses import replace

from duckdb import DuckDBPyRelation
from threadpoolctl import threadpool_limits

from driftline.alerts.assessment import MetricAssessment, SegmentAssessor
from driftline.alerts.classification import MonitorClassifier
from driftline.alerts.estimates import MetricEstimator, WindowEstimator
from driftline.alerts.impact import rank_features
from driftline.alerts.outcomes import OutcomeSums, SampledOutcomes
from driftline.alerts.performance import WindowPerformance
from driftline.alerts.samples import WHOLE_TABLE, MonitorSamples
from driftline.findings.alerts import serialize_alert
from driftline.findings.checks import Reason
from driftline.messages import performance
from driftline.planning.plan import Monitor, Window
from driftline.planning.tasks import create_score_range_error
from driftline.runtime.progress import ProgressLog
from driftline.statistics.density_ratio import DensityRatios, estimate_density_ratios
from driftline.statistics.processes import map_fits
from driftline.steps.losses import MonitorLosses
from driftline.steps.performance_rows import PerformanceRow

# A class is missed if it is never predicted where this many predictions of it were to be expected.
MIN_EXPECTED_PREDICTIONS = 10


def assess_model(
    monitor: Monitor, losses: DuckDBPyRelation, samples: MonitorSamples, progress: ProgressLog
) -> list[PerformanceRow]:
    """Return the rows of every window that has a labelled reference."""
    assert monitor.task
    sums, assessor = MonitorLosses(monitor, monitor.task, losses), None
    rows: list[PerformanceRow] = []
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
                rows += assessor.assess_window(window, ratios)
    return rows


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
            roc_auc = self.losses.get_roc_auc(True, segment_id, window_id)
            self._segments[segment_id] = SegmentAssessor(self.outcomes, segment_id, reference, roc_auc)
        return self._segments[segment_id]

    def assess_window(self, window: Window, ratios: DensityRatios) -> Iterator[PerformanceRow]:
        """Yield the rows of the whole window, of its features, and of each segment that it has."""
        outcome = self.estimator.estimate_window(window, ratios)
        estimator, note = (
            (None, outcome) if isinstance(outcome, str) else (outcome, outcome.extrapolation_note)
        )
        for segment_id in self.losses.segment_ids:
            production = self.losses.get_sums(False, segment_id)
            own = production.select(window.first_bucket, window.span)
            if not own.row_count and segment_id != WHOLE_TABLE:
                continue
            assessments = self.get_segment(segment_id).assess_metrics(
                window,
                production,
                self.losses.get_roc_auc(False, segment_id, window.window_id),
                estimator.estimate_segment(segment_id, own.row_count, own.labelled_count)
                if estimator
                else None,
            )
            rows = [self._create_row(window, segment_id, own, each, note) for each in assessments]
            yield from (
                self._list_window_rows(window, own, assessments, rows, estimator)
                if segment_id == WHOLE_TABLE
                else rows
            )

    def _create_row(
        self,
        window: Window,
        segment_id: int,
        own: OutcomeSums,
        assessment: MetricAssessment,
        estimate_note: str | None,
    ) -> PerformanceRow:
        task = own.layout.task
        notes = [
            performance.INVALID_NOTE if own.invalid_share else None,
            estimate_note,
        ]
        return PerformanceRow(
            monitor_id=self.monitor.monitor_id,
            window_id=window.window_id,
            segment_id=segment_id,
            metric=assessment.metric.name,
            task=task.name,
            is_task_inferred=task.is_inferred,
            labelled_rows=own.labelled_count,
            label_coverage=own.labelled_count / own.row_count if own.row_count else None,
            reference_value=assessment.reference_value,
            estimated_value=assessment.estimated_value,
            estimate_low=assessment.estimate_low,
            estimate_high=assessment.estimate_high,
            realized_value=assessment.realized_value,
            alert_threshold=assessment.threshold,
            # Outside an extrapolated interval, the estimate may be what is wrong.
            concept_drift_detected=None if estimate_note else assessment.is_outside_estimate,
            is_worse=assessment.is_worse,
            alert=assessment.alert,
            evidence=assessment.evidence,
            note=" ".join(filter(None, notes)) or None,
        )

    def _list_window_rows(
        self,
        window: Window,
        own: OutcomeSums,
        assessments: list[MetricAssessment],
        rows: list[PerformanceRow],
        estimator: WindowEstimator | None,
    ) -> Iterator[PerformanceRow]:
        """Yield a whole window's rows with its alert, and then the rows of its features."""
        reference, headline = self.get_segment(WHOLE_TABLE).reference, rows[0]
        has_rows = own.row_count >= self.monitor.settings.min_rows
        summary = WindowPerformance(
            assessments,
            self.monitor.schedule.has_time,
            headline.label_coverage if window.is_provisional else None,
            bool(estimator and estimator.extrapolation_note),
            own.count_unpredicted_classes(reference, MIN_EXPECTED_PREDICTIONS),
            own.invalid_share - reference.invalid_share if has_rows else 0,
        )
        impacts = rank_features(estimator, assessments[0], summary.is_explained) if estimator else []
        if alert := summary.create_alert(impacts):
            headline = replace(headline, alert_severity=alert.severity, alert_details=serialize_alert(alert))
        elif (
            estimator
            and estimator.has_drift
            and not summary.is_extrapolated
            and all(each.is_harmless for each in impacts)
            and assessments[0].is_estimate_harmless
        ):
            headline = replace(
                headline, note=" ".join(filter(None, (headline.note, performance.HARMLESS_NOTE)))
            )
        first, reason = assessments[0], None
        if not first.has_labels:
            reason = Reason.LABELS_PENDING if window.is_provisional else Reason.TOO_FEW_LABELS
        elif first.is_worse is None:
            reason = Reason.NO_BASELINE
        headline = replace(
            headline,
            is_extrapolated=summary.is_extrapolated,
            check_reason=reason,
            detectable_effect=first.metric.compute_harm(first.threshold, first.reference_value),
        )
        yield from (headline, *rows[1:])
        key = (headline.monitor_id, headline.window_id, WHOLE_TABLE, headline.metric)
        for rank, impact in enumerate(impacts, 1):
            yield PerformanceRow(*key, impact_rank=rank, **vars(impact))
