"""Judges a model's realized and estimated metrics in one window and segment."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftline.alerts.estimates import Estimates
from driftline.alerts.harm import HarmSeries, OrdinaryRange
from driftline.alerts.outcomes import OutcomeSums, SampledOutcomes, get_filled_mask
from driftline.alerts.reference_windows import MAX_WINDOWS
from driftline.alerts.samples import WHOLE_TABLE
from driftline.findings.performance import ALERT_KIND, Evidence
from driftline.planning.context import count_context_buckets
from driftline.planning.plan import Window
from driftline.statistics.arrays import Floats
from driftline.statistics.metrics import ROC_AUC, Metric

# From this label coverage on, the labels overrule an estimate.
DECISIVE_COVERAGE = 0.9


@dataclass(frozen=True)
class Breach:
    """A value past a bound: the end of the ordinary range, or one of `metric_limits`."""

    evidence: Evidence
    value: float
    bound: float
    run_length: int = 1
    is_lasting: bool = False


@dataclass(frozen=True)
class MetricAssessment:
    """One metric in one window and segment. An unknown number is NaN."""

    metric: Metric
    reference_value: float
    realized_value: float
    estimated_value: float
    estimate_low: float
    estimate_high: float
    # The smallest harm that matters.
    floor: float
    # Whether all labels have arrived and are at least `min_rows`.
    has_labels: bool
    # The worst value that is ordinary for one window.
    threshold: float = math.nan
    harm: Breach | None = None
    limit: Breach | None = None

    @property
    def is_worse(self) -> bool | None:
        """Only labels can show that a model is not worse."""
        if self.harm or self.limit:
            return True
        return False if self.has_labels and not math.isnan(self.realized_value + self.threshold) else None

    @property
    def evidence(self) -> Evidence | None:
        """What `is_worse` follows from."""
        kinds = {each.evidence for each in (self.harm, self.limit) if each}
        if kinds:
            return min(kinds, key=lambda kind: kind == "estimated")
        return None if self.is_worse is None else "realized"

    @property
    def alert(self) -> bool | None:
        """Whether it calls for an alert."""
        return self.is_worse and (self.metric.alerts or self.limit is not None)

    @property
    def is_outside_estimate(self) -> bool | None:
        """Whether the realized value is outside the estimate's interval."""
        if not self.has_labels or math.isnan(self.realized_value + self.estimate_low):
            return None
        is_equal = math.isclose(self.realized_value, self.estimated_value, abs_tol=1e-12)
        return not (is_equal or self.estimate_low <= self.realized_value <= self.estimate_high)

    @property
    def is_estimate_harmless(self) -> bool:
        """Whether the estimate is worse than the reference by less than matters."""
        return self.metric.compute_harm(self.estimated_value, self.reference_value) <= self.floor


class SegmentAssessor:
    """Compares a segment's windows with one reference. `roc_auc` is that of the reference."""

    def __init__(
        self, outcomes: SampledOutcomes, segment_id: int, reference: OutcomeSums, roc_auc: float
    ) -> None:
        self.outcomes, self.monitor, self.segment_id = outcomes, outcomes.monitor, segment_id
        self.reference, self.metrics = reference, reference.layout.metrics
        self.reference_values = self._insert_roc_auc(reference.compute_metrics(), roc_auc)

    def assess_metrics(
        self, window: Window, production: OutcomeSums, roc_auc: float, estimates: Estimates | None
    ) -> list[MetricAssessment]:
        """Return an assessment of each metric. `production` covers the window and the buckets before it."""
        own, min_rows = production.select(window.first_bucket, window.span), self.monitor.settings.min_rows
        realized = self._insert_roc_auc(own.compute_metrics(), roc_auc)
        has_labels = not window.is_provisional and own.labelled_count >= min_rows
        values, counts = self._read_preceding_windows(window, production)
        known, known_count = (realized, own.labelled_count) if has_labels else self._read_best_case(own)
        values, counts = np.vstack([values, known]), np.append(counts, known_count)
        uses_estimate = not has_labels and own.labelled_count < DECISIVE_COVERAGE * own.row_count
        assessments = []
        for index, metric in enumerate(self.metrics):
            assessment = self._create_assessment(index, float(realized[index]), has_labels, estimates)
            candidates: dict[Evidence, float] = {
                "realized" if has_labels else "best_case": float(known[index])
            }
            change_error = math.inf
            if uses_estimate and estimates:
                candidates["estimated"], change_error = (
                    assessment.estimated_value,
                    estimates.change_errors[index],
                )
            series = HarmSeries(metric.compute_harm(values[:, index], assessment.reference_value), counts)
            if known_count >= min_rows:
                assessment = self._judge_harm(assessment, index, series, candidates, change_error)
            assessments.append(replace(assessment, limit=self._find_limit_breach(metric, candidates)))
        return assessments

    def _create_assessment(
        self, index: int, realized: float, has_labels: bool, estimates: Estimates | None
    ) -> MetricAssessment:
        metric, reference_value = self.metrics[index], float(self.reference_values[index])
        change, half_width = (
            (estimates.changes[index], estimates.half_widths[index]) if estimates else (np.nan, np.nan)
        )
        estimate = np.clip(reference_value + change, *metric.bounds)
        low, high = np.clip([estimate - half_width, estimate + half_width], *metric.bounds).tolist()
        names = [each.name for each in self.metrics]
        scale = self.reference_values[names.index(metric.floor_metric)] if metric.floor_metric else 1
        floor = self.monitor.settings.get_min_effects("").get(ALERT_KIND, metric.floor) * float(scale)
        return MetricAssessment(
            metric, reference_value, realized, float(estimate), low, high, floor, has_labels
        )

    def _judge_harm(
        self,
        assessment: MetricAssessment,
        index: int,
        series: HarmSeries,
        candidates: Mapping[Evidence, float],
        change_error: float,
    ) -> MetricAssessment:
        metric, reference_value = assessment.metric, assessment.reference_value
        influence = self.outcomes.get_influence(self.segment_id)
        if not influence or math.isnan(reference_value):
            return assessment
        ordinary = OrdinaryRange(
            assessment.floor,
            float(influence.deviations[index]),
            float(influence.skews[index]) * (-1 if metric.best == "high" else 1),
            metric.sampling_bias,
            self.reference.labelled_count,
            self._reference_series[index],
            HarmSeries(series.harms[:-1], series.row_counts[:-1]).drop_undefined(),
            self.monitor.is_rolling,
        )
        threshold = ordinary.compute_threshold(series.row_counts[-1])
        assessment = replace(assessment, threshold=metric.add_harm(reference_value, threshold))
        if run_length := ordinary.find_run_length(series):
            evidence, value = next(iter(candidates.items()))
            bound = metric.add_harm(
                reference_value, ordinary.compute_threshold(series.row_counts[-1], run_length)
            )
            return replace(
                assessment,
                harm=Breach(evidence, value, bound, run_length, ordinary.is_lasting(series, run_length)),
            )
        estimate = candidates.get("estimated", math.nan)
        if metric.compute_harm(estimate, reference_value) > max(threshold, change_error):
            return replace(assessment, harm=Breach("estimated", estimate, assessment.threshold))
        return assessment

    def _find_limit_breach(self, metric: Metric, candidates: Mapping[Evidence, float]) -> Breach | None:
        limits = self.monitor.settings.metric_limits if self.segment_id == WHOLE_TABLE else {}
        for evidence, value in candidates.items():
            for side, bound in limits.get(metric.name, {}).items():
                # A best case bounds a metric from one side only.
                is_certain = evidence != "best_case" or (side == "min") == (metric.best == "high")
                if is_certain and (value < bound if side == "min" else value > bound):
                    return Breach(evidence, value, bound)
        return None

    def _insert_roc_auc(self, values: Floats, roc_auc: float) -> Floats:
        return np.where([metric is ROC_AUC for metric in self.metrics], roc_auc, values)

    def _read_best_case(self, sums: OutcomeSums) -> tuple[Floats, int]:
        has_rows = sums.row_count >= self.monitor.settings.min_rows
        return np.where(has_rows, sums.compute_best_metrics(), np.nan), sums.row_count

    def _read_preceding_windows(self, window: Window, production: OutcomeSums) -> tuple[Floats, Floats]:
        """Return the metrics and row counts of the separate windows before one, oldest first.

        Metrics are NaN where labels are too few or incomplete, which ends a run.
        """
        monitor, span = self.monitor, min(window.span, self.monitor.schedule.buckets_per_window)
        count = count_context_buckets(monitor) // span
        values, row_counts = np.full((count, len(self.metrics)), np.nan), np.zeros(count)
        for index, first in enumerate(range(window.first_bucket - count * span, window.first_bucket, span)):
            sums, end = production.select(first, span), monitor.schedule.get_bucket_start(first + span)
            if sums.labelled_count >= monitor.settings.min_rows:
                is_provisional = monitor.label_maturity.is_provisional(
                    end, sums.labelled_count, sums.row_count
                )
                values[index], row_counts[index] = (
                    self._read_best_case(sums)
                    if is_provisional
                    else (sums.compute_metrics(), sums.labelled_count)
                )
        return values, row_counts

    @cached_property
    def _reference_series(self) -> list[HarmSeries]:
        """Each metric's harm in the reference's own windows: exact, or for ROC AUC from the sample."""
        span, buckets = self.monitor.schedule.buckets_per_window, self.reference.buckets
        buckets = buckets[~np.isnan(buckets)]
        firsts = np.unique(buckets - (buckets - buckets[-1:] - 1) % span)[-MAX_WINDOWS:]
        windows = [self.reference.select(int(first), span) for first in firsts]
        counts = np.array([each.labelled_count for each in windows], float)
        values = np.reshape([each.compute_metrics() for each in windows], (-1, len(self.metrics)))
        is_filled, series = get_filled_mask(counts), []
        for index, metric in enumerate(self.metrics):
            own, own_counts, center = values[is_filled], counts[is_filled], self.reference_values[index]
            if metric is ROC_AUC and (influence := self.outcomes.get_influence(self.segment_id)):
                own, own_counts = self.outcomes.compute_by_window(self.outcomes.vectors, self.segment_id)
                center = influence.values[index]
            series.append(HarmSeries(metric.compute_harm(own[:, index], center), own_counts).drop_undefined())
        return series
