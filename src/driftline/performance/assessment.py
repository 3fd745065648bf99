"""Measures a model's metrics in one window and segment, and compares them with the current reference."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftline.alerts.history import MAX_WINDOWS
from driftline.alerts.policy import POLICY
from driftline.findings.performance import ALERT_KIND
from driftline.performance.estimates import Estimates
from driftline.performance.harm import SAMPLING_Z, HarmSeries, OrdinaryRange, compute_z_multiplier
from driftline.performance.metric_assessment import Breach, MetricAssessment, MetricLimit
from driftline.performance.outcomes import OutcomeSums, SampledOutcomes, get_filled_mask
from driftline.planning.context import count_context_buckets
from driftline.planning.plan import WHOLE_TABLE, Window
from driftline.statistics.arrays import Floats, Mask

# From this label coverage on, the labels overrule an estimate.
DECISIVE_COVERAGE = 0.9
# A segment's metric needs this many of the rows that it averages over, such as positives for recall.
MIN_SEGMENT_SUPPORT = 10

# The values of the metrics that rank rows by their scores, by name.
type RankingValues = dict[str, float]


@dataclass(frozen=True)
class PrecedingWindows:
    """The metrics of the separate windows before one, oldest first.

    They are a best case while labels are incomplete, and NaN where those are too few, which ends a run.
    """

    values: Floats
    row_counts: Floats
    # Whether a window shows ordinary variation: its labels are complete, and it is not in `ignore_periods`.
    is_ordinary: Mask


class SegmentAssessor:
    """Compares a segment's windows with one reference. `rankings` are those of the reference."""

    def __init__(
        self, outcomes: SampledOutcomes, segment_id: int, reference: OutcomeSums, rankings: RankingValues
    ) -> None:
        self.outcomes, self.monitor, self.segment_id = outcomes, outcomes.monitor, segment_id
        self.reference, self.metrics = reference, reference.layout.metrics
        self.reference_values = self._insert_rankings(reference.compute_metrics(), rankings)
        self.reference_supports = reference.count_supports(is_best_case=False)

    def assess_metrics(
        self,
        window: Window,
        production: OutcomeSums,
        rankings: RankingValues,
        estimates: Estimates | None,
        segment_count: int,
    ) -> list[MetricAssessment]:
        """Return an assessment of each metric. `production` covers the window and the buckets before it.

        `segment_count` is the number of segments that are tested in the window.
        """
        own, min_rows = production.select(window.first_bucket, window.span), self.monitor.settings.min_rows
        realized = self._insert_rankings(own.compute_metrics(), rankings)
        has_labels = not window.is_provisional and own.labelled_count >= min_rows
        preceding = self._read_preceding_windows(window, production)
        known, known_count = (realized, own.labelled_count) if has_labels else self._read_best_case(own)
        supports, is_segment = own.count_supports(not has_labels), self.segment_id != WHOLE_TABLE
        has_support = (supports >= MIN_SEGMENT_SUPPORT) | (not is_segment)
        known = np.where(has_support, known, np.nan)
        values, counts = np.vstack([preceding.values, known]), np.append(preceding.row_counts, known_count)
        uses_estimate = not has_labels and own.labelled_count < DECISIVE_COVERAGE * own.row_count
        multiplier = compute_z_multiplier(segment_count) if is_segment else 1
        assessments = []
        for index, metric in enumerate(self.metrics):
            reference_value = float(self.reference_values[index])
            assessment = MetricAssessment(
                metric,
                reference_value,
                float(realized[index]),
                float(known[index]),
                known_count,
                own.row_count,
                *self._read_estimate(index, estimates),
                floor=self._compute_floor(index),
                has_labels=has_labels and bool(has_support[index]),
                uses_estimate=uses_estimate,
                limits=self._list_limits(index, known_count, float(supports[index]), multiplier),
            )
            series = HarmSeries(metric.compute_harm(values[:, index], reference_value), counts)
            if known_count >= min_rows and (ordinary := self._create_range(index, preceding, multiplier)):
                change_error = float(estimates.change_errors[index]) if estimates else math.inf
                assessment = _compare_with_range(assessment, ordinary, series, change_error)
            elif metric.is_headline and not is_segment and self._is_small_sample(window, own):
                assessment = self._find_gross_harm(assessment, index, own.labelled_count, preceding)
            assessments.append(assessment)
        return assessments

    def is_variation_known(self, window: Window, production: OutcomeSums) -> bool:
        """Return whether an interval can allow for how the error varies between windows."""
        if not self.monitor.schedule.has_time or self.outcomes.has_enough_windows:
            return True
        ordinary = self._create_range(0, self._read_preceding_windows(window, production), 1)
        return bool(ordinary and ordinary.has_only_sampling_error())

    def _is_small_sample(self, window: Window, own: OutcomeSums) -> bool:
        """Return whether a window under `min_rows` has all its labels, and enough to show a gross harm."""
        is_small = own.row_count < self.monitor.settings.min_rows
        return is_small and not window.is_provisional and own.labelled_count >= MIN_SEGMENT_SUPPORT

    def _find_gross_harm(
        self, assessment: MetricAssessment, index: int, row_count: int, preceding: PrecedingWindows
    ) -> MetricAssessment:
        """Judge a small sample's headline metric. A loss of accuracy in half of the rows is gross too."""
        if not (ordinary := self._create_range(index, preceding, 1)):
            return assessment
        is_share = assessment.metric.best == "high"
        floor = max(
            min(assessment.gross_harm, POLICY.gross_effect if is_share else math.inf), assessment.floor
        )
        assessment = replace(
            assessment,
            known_value=assessment.realized_value,
            known_count=row_count,
            floor=floor,
            has_labels=True,
            limits=(),
            is_small_sample=True,
        )
        series = HarmSeries(np.array([assessment.known_harm]), np.array([row_count], float))
        return _compare_with_range(assessment, replace(ordinary, floor=floor), series, math.inf)

    def _read_estimate(self, index: int, estimates: Estimates | None) -> tuple[float, float, float]:
        """Return the estimate and the ends of its interval."""
        if not estimates:
            return math.nan, math.nan, math.nan
        bounds, half_width = self.metrics[index].bounds, estimates.half_widths[index]
        estimate = float(np.clip(self.reference_values[index] + estimates.changes[index], *bounds))
        low, high = np.clip([estimate - half_width, estimate + half_width], *bounds).tolist()
        return estimate, low, high

    def _compute_floor(self, index: int) -> float:
        metric, names = self.metrics[index], [each.name for each in self.metrics]
        scale = self.reference_values[names.index(metric.floor_metric)] if metric.floor_metric else 1
        return self.monitor.settings.get_min_effects("").get(ALERT_KIND, metric.floor) * float(scale)

    def _get_row_deviation(self, index: int) -> float:
        """Return one row's sampling error. That of all rows stands in where a segment's is too uncertain."""
        own, whole = (self.outcomes.get_influence(each) for each in (self.segment_id, WHOLE_TABLE))
        deviations = [float(own.deviations[index])] if own else []
        # A small segment may have no misclassified row, and so no variance, by chance.
        if whole and (self.reference.layout.task.has_classes or not own):
            deviations.append(self._get_rarity(index) * float(whole.deviations[index]))
        return max(deviations, default=math.nan)

    def _get_skew(self, index: int) -> float:
        """Return the skew of one row's harm. A segment's sample may lack the long tail that all rows show."""
        own, whole = (self.outcomes.get_influence(each) for each in (self.segment_id, WHOLE_TABLE))
        assert own and whole
        sign = -1 if self.metrics[index].best == "high" else 1
        return max(sign * float(own.skews[index]), sign * self._get_rarity(index) * float(whole.skews[index]))

    def _get_rarity(self, index: int) -> float:
        """Return the factor on the sampling error of all rows, for a segment with fewer positives per row."""
        if self.segment_id == WHOLE_TABLE or not (support := self.reference_supports[index]):
            return 1
        return math.sqrt(
            max(self.outcomes.support_shares[index] * self.reference.labelled_count / support, 1)
        )

    def _create_range(
        self, index: int, preceding: PrecedingWindows, multiplier: float
    ) -> OrdinaryRange | None:
        metric, influence = self.metrics[index], self.outcomes.get_influence(self.segment_id)
        has_support = self.segment_id == WHOLE_TABLE or self.reference_supports[index] >= MIN_SEGMENT_SUPPORT
        if not influence or not has_support or math.isnan(self.reference_values[index]):
            return None
        harms = metric.compute_harm(preceding.values[:, index], float(self.reference_values[index]))
        return OrdinaryRange(
            self._compute_floor(index),
            self._get_row_deviation(index),
            self._get_skew(index),
            metric.sampling_bias,
            self.reference.labelled_count,
            self._reference_series[index],
            HarmSeries(np.where(preceding.is_ordinary, harms, np.nan), preceding.row_counts).drop_undefined(),
            self.monitor.is_rolling,
            multiplier,
            0 if self.segment_id == WHOLE_TABLE else metric.outlier_loss,
        )

    def _list_limits(
        self, index: int, row_count: int, support: float, multiplier: float
    ) -> tuple[MetricLimit, ...]:
        bounds = self.monitor.settings.metric_limits.get(self.metrics[index].name, {})
        limits = [MetricLimit(side == "min", bound) for side, bound in bounds.items()]
        if self.segment_id != WHOLE_TABLE:
            z = multiplier * SAMPLING_Z[0]
            limits = [
                replace(limit, margin=self._compute_margin(index, limit.bound, row_count, support, z))
                for limit in limits
            ]
        return tuple(limit for limit in limits if not math.isnan(limit.margin))

    def _compute_margin(self, index: int, bound: float, row_count: int, support: float, z: float) -> float:
        """Return how far sampling error can take a segment past `bound` if its true value is `bound`."""
        metric = self.metrics[index]
        if support < MIN_SEGMENT_SUPPORT:
            return math.nan
        if metric.is_proportion:
            # The binomial's standard error, with a continuity correction.
            return z * math.sqrt(max(bound * (1 - bound), 0) / support) + 0.5 / support
        # A larger loss has a larger spread.
        reference_value = float(self.reference_values[index])
        scale = max(bound / reference_value, 1) if metric.best == "low" and reference_value > 0 else 1
        error = scale * self._get_row_deviation(index) / math.sqrt(row_count)
        return (z + metric.sampling_bias) * error + metric.outlier_loss / row_count

    def _insert_rankings(self, values: Floats, rankings: RankingValues) -> Floats:
        ranked = [rankings.get(metric.name, math.nan) for metric in self.metrics]
        return np.where([metric.is_ranking for metric in self.metrics], ranked, values)

    def _read_best_case(self, sums: OutcomeSums) -> tuple[Floats, int]:
        has_rows = sums.row_count >= self.monitor.settings.min_rows
        return np.where(has_rows, sums.compute_best_metrics(), np.nan), sums.row_count

    def _read_preceding_windows(self, window: Window, production: OutcomeSums) -> PrecedingWindows:
        monitor, span = self.monitor, min(window.span, self.monitor.schedule.buckets_per_window)
        count = count_context_buckets(monitor) // span
        values, row_counts = np.full((count, len(self.metrics)), np.nan), np.zeros(count)
        is_complete = np.zeros(count, bool)
        for index, first in enumerate(range(window.first_bucket - count * span, window.first_bucket, span)):
            sums, end = production.select(first, span), monitor.schedule.get_bucket_start(first + span)
            if sums.labelled_count >= monitor.settings.min_rows:
                is_complete[index] = not monitor.label_maturity.is_provisional(
                    end, sums.labelled_count, sums.row_count
                )
                values[index], row_counts[index] = (
                    (sums.compute_metrics(), sums.labelled_count)
                    if is_complete[index]
                    else self._read_best_case(sums)
                )
        buckets = np.arange(window.first_bucket - count * span, window.first_bucket).reshape(count, span)
        is_ignored = monitor.schedule.get_ignored_mask(buckets).any(axis=1)
        return PrecedingWindows(values, row_counts, is_complete & ~is_ignored)

    @cached_property
    def _reference_series(self) -> list[HarmSeries]:
        """Each metric's harm in the reference's own windows: exact, or for a ranking from the sample."""
        span, buckets = self.monitor.schedule.buckets_per_window, self.reference.buckets
        buckets = buckets[~np.isnan(buckets)]
        firsts = np.unique(buckets - (buckets - buckets[-1:] - 1) % span)[-MAX_WINDOWS:]
        windows = [self.reference.select(int(first), span) for first in firsts]
        counts = np.array([each.labelled_count for each in windows], float)
        values = np.reshape([each.compute_metrics() for each in windows], (-1, len(self.metrics)))
        is_filled, series = get_filled_mask(counts), []
        for index, metric in enumerate(self.metrics):
            own, own_counts, center = values[is_filled], counts[is_filled], self.reference_values[index]
            if metric.is_ranking and (influence := self.outcomes.get_influence(self.segment_id)):
                own, own_counts = self.outcomes.compute_by_window(self.outcomes.vectors, self.segment_id)
                center = influence.values[index]
            series.append(HarmSeries(metric.compute_harm(own[:, index], center), own_counts).drop_undefined())
        return series


def _compare_with_range(
    assessment: MetricAssessment, ordinary: OrdinaryRange, series: HarmSeries, change_error: float
) -> MetricAssessment:
    """Add the threshold and any harm. `change_error` is the doubt about the estimated change."""
    metric, reference_value, count = assessment.metric, assessment.reference_value, assessment.known_count
    threshold, breach = ordinary.compute_threshold(count), None
    if run_length := ordinary.find_run_length(series):
        bound = metric.add_harm(reference_value, ordinary.compute_threshold(count, run_length))
        is_lasting = ordinary.is_lasting(series, run_length)
        breach = Breach(assessment.known_evidence, assessment.known_value, bound, run_length, is_lasting)
    elif assessment.uses_estimate and (
        metric.compute_harm(assessment.estimated_value, reference_value) > max(threshold, change_error)
    ):
        breach = Breach("estimated", assessment.estimated_value, metric.add_harm(reference_value, threshold))
    return replace(assessment, threshold=metric.add_harm(reference_value, threshold), harm=breach)
