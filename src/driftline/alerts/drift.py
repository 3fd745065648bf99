"""Decides whether a distribution has moved: in one window, in a jump, in one category, or over time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import numpy as np

from driftline.alerts import rules
from driftline.alerts.comparison import Comparison
from driftline.alerts.diagnosis import Finding, is_marginal
from driftline.alerts.effects import Effect
from driftline.alerts.policy import POLICY
from driftline.alerts.recent_windows import PERIOD_COUNT
from driftline.alerts.shares import ShareTest
from driftline.alerts.suppressors import (
    CALENDAR_SUPPRESSORS,
    SUPPRESSORS,
    YEARLY_SUPPRESSORS,
    Match,
    Suppressor,
    find_best_match,
)
from driftline.alerts.thresholds import Thresholds, scale_level
from driftline.config.durations import to_datetime
from driftline.findings.checks import Check, CheckName
from driftline.findings.details import Change, DistributionShift, ShiftPeriod
from driftline.messages import notes
from driftline.planning.plan import WHOLE_TABLE
from driftline.statistics.arrays import Floats
from driftline.statistics.distances import compute_distance, project_difference
from driftline.statistics.significance import compute_sampling_bound

# A trend's period is cut into this many blocks, and each step between them has half its share of the change.
TREND_BLOCK_COUNT = 4


@dataclass(frozen=True)
class DriftVerdict:
    """The decision on drift, and the figures behind it."""

    finding: Finding | None = None
    alert_score: float | None = None
    alert_threshold: float | None = None
    similar_window_start: datetime | None = None
    note: str | None = None


class DriftFinder:
    """Applies the rules on distances to one window."""

    def __init__(self, comparison: Comparison, thresholds: Thresholds) -> None:
        self.comparison, self.thresholds, self.recent = comparison, thresholds, comparison.recent
        self.monitor, self.feature = comparison.series.monitor, comparison.series.feature
        self.reference, self.current = comparison.counts.reference, comparison.counts.window
        self.is_ordered, self.floors = comparison.is_ordered, thresholds.get_floors(rules.DRIFT)
        self.has_default_floors = rules.DRIFT.kind not in thresholds.min_effects
        if not self.is_ordered and self.has_default_floors:
            self.floors = max(self.floors[0], POLICY.min_categorical_floor), self.floors[1]
        if self.monitor.follows_calendar(self.feature, comparison.span):
            self.floors = (max(POLICY.calendar_floor, self.floors[0]),) * 2
        self.is_held = rules.DRIFT.kind in thresholds.open_kinds and not (
            thresholds.is_small_sample or self._has_recovered()
        )

    def find_drift(self) -> DriftVerdict:
        """Return the verdict of the first rule that alerts, or else that on the window alone."""
        verdict = self._check_window()
        if verdict.finding or not self.monitor.schedule.has_time:
            return verdict
        if other := self._check_jump() or self._check_category():
            return other
        if self.monitor.is_rolling:
            return self._check_trend() or verdict
        # The test over several windows goes on while an alert is open, or only every second would alert.
        is_excused = verdict.similar_window_start and not self.is_held
        return (None if is_excused else self._check_accumulated()) or verdict

    def measure_power(self) -> Check:
        """Return the check on drift, with the smallest distance that would alert."""
        threshold = max(self._bound, self._threshold)
        if threshold >= 1 and (preceding := next(self.recent.list_non_alerting_windows(), None)):
            threshold = max(
                self._compute_jump_bound(preceding[1]), self._compute_jump_threshold(preceding[0])
            )
        effect = threshold if threshold < 1 else None
        return self.thresholds.create_check(CheckName.DRIFT, self.feature.name, effect, self._bound < 1)

    def _is_past(self, distance: float, bound: float, threshold: float) -> bool:
        """Return whether a distance exceeds chance and a threshold, or a fraction of them if it is held."""
        return distance > max(bound, threshold) * (POLICY.hold_fraction if self.is_held else 1)

    def _check_window(self) -> DriftVerdict:
        score, bound = self.comparison.score, self._bound
        distance = min(score.drift_score or 0, self._value_distance)
        if not self._is_past(distance, bound, self.floors[0]):
            # A segment has no row in drift_checks, so it is spared the fit of a baseline.
            threshold = self._threshold if score.segment_id == WHOLE_TABLE else self.floors[0]
            note = notes.TOO_SMALL if score.drift_detected else None
            return DriftVerdict(None, distance, max(bound, threshold), note=note)
        threshold, match = max(bound, self._threshold), self._find_match(SUPPRESSORS)
        verdict = DriftVerdict(note=notes.WITHIN_VARIATION if self.comparison.baseline else notes.TOO_SMALL)
        if match.distance < distance and not self._is_lasting_jump:
            distance, start = match.distance, to_datetime(match.start)
            note = notes.describe_similar_window(start, int(self.comparison.history.length))
            verdict = DriftVerdict(similar_window_start=start, note=note)
        if self._is_past(distance, bound, self._threshold):
            return self._create_verdict("window", distance, threshold, self.reference, self.current)
        return replace(verdict, alert_score=distance, alert_threshold=threshold)

    def _check_jump(self) -> DriftVerdict | None:
        """Compare the step from the newest window that had no alert with the history's steps."""
        lag, before = next(self.recent.list_non_alerting_windows(), (0, self.current))
        distance, bound = (
            compute_distance(before, self.current, self.is_ordered),
            self._compute_jump_bound(before),
        )
        if not self._is_past(distance, bound, self.floors[1]):
            return None
        threshold = self._compute_jump_threshold(lag)
        if not self._is_past(
            min(distance, self._find_match(CALENDAR_SUPPRESSORS).distance), bound, threshold
        ):
            return None
        return self._create_verdict("jump", distance, max(bound, threshold), before, self.current)

    def _check_category(self) -> DriftVerdict | None:
        """Test the steady category that has moved most, because the others' variation may hide it."""
        if self.is_ordered:
            return None
        counts = self.comparison.counts
        share_changes = np.abs(np.subtract(*counts.shares))
        if share_changes.max() <= POLICY.hold_fraction * self.floors[0]:
            return None
        if not (baseline := self.comparison.baseline) or baseline.history.source == "parts":
            return None
        indexes = self.comparison.bin_cell_indexes
        levels = baseline.history.compute_level(np.abs(baseline.deviations[:, :-1]))
        changes = share_changes[indexes] * (levels <= self.floors[0])
        if not changes.any():
            return None
        index = int(indexes[changes.argmax()])
        effect = Effect(counts.shares[0][index], counts.shares[1][index], index, len(indexes))
        rule = replace(rules.DRIFT, floors=self.floors)
        thresholds = self.thresholds if self.is_held else replace(self.thresholds, open_kinds=frozenset())
        if not (threshold := ShareTest(self.comparison, thresholds).find_exceeded_threshold(rule, effect)):
            return None
        name = self.comparison.series.describer.name_value(self.recent, index)
        change = Change("category_share", effect.expected, effect.share, name)
        return self._create_finding("window", effect.size, threshold, change)

    def _check_accumulated(self) -> DriftVerdict | None:
        """Pool the window with those before it, which lowers the sampling error of a steady feature."""
        for pooled in self.recent.list_pooled_counts(self.is_held):
            distance = compute_distance(self.reference, pooled, self.is_ordered)
            bound = self._compute_bound(self.reference, pooled)
            # The variation is learnt last, because it needs the baseline.
            if not self._is_past(distance, bound, self.floors[0]) or not self._is_current(
                self.reference, pooled
            ):
                continue
            threshold = max(bound, self._floor)
            if self.monitor.history_buckets:
                # The steps between production's windows can be small while its level varies.
                threshold = max(threshold, POLICY.hold_fraction * self._threshold)
            if self._variation_floor <= self.floors[0] and self._is_past(distance, bound, threshold):
                return self._create_verdict("accumulated", distance, threshold, self.reference, pooled)
        return None

    def _check_trend(self) -> DriftVerdict | None:
        """Seek a steady movement that is too slow for a rolling baseline, over doubling periods."""
        if not (baseline := self.comparison.baseline) or baseline.history.source != "production":
            return None
        current = self.comparison.count_bins(self.current)
        floor = max(POLICY.trend_floor, self.floors[1])
        for blocks in self._list_trend_blocks():
            first, last = blocks[0], blocks[-1]
            distance = compute_distance(first, last, self.is_ordered)
            if not self._is_past(distance, self._compute_bound(first, last), floor):
                continue
            threshold = max(floor, POLICY.marginal_ratio * self._threshold)
            positions = [project_difference(first, last, each, self.is_ordered) for each in blocks]
            min_step = distance / (TREND_BLOCK_COUNT - 1) / 2 * (POLICY.hold_fraction if self.is_held else 1)
            if (
                self._is_past(distance, 0, threshold)
                and all(later - earlier >= min_step for earlier, later in pairwise(positions))
                and self._is_current(first, last, current)
                and self._find_match(YEARLY_SUPPRESSORS).distance > max(self._bound, self._threshold)
            ):
                change = self.comparison.series.describer.describe_bins(
                    self.recent, self.comparison.bin_cell_indexes, first, last
                )
                return self._create_finding("trend", distance, threshold, change)
        return None

    def _list_trend_blocks(self) -> Iterator[list[Floats]]:
        """Yield the counts of consecutive blocks of windows, for each length of period."""
        baseline = self.comparison.baseline
        assert baseline
        ages = baseline.history.starts[-1] - baseline.history.starts
        period = baseline.history.radius
        while period < ages[0]:
            period = min(2 * period, ages[0] + 1)
            indexes = TREND_BLOCK_COUNT * ages // period
            blocks = [baseline.counts[indexes == index].sum(axis=0) for index in range(TREND_BLOCK_COUNT)]
            if all(block.any() for block in blocks):
                yield blocks[::-1]

    def _find_match(self, suppressors: list[Suppressor]) -> Match:
        """Return the nearest match. No window explains the part of the score that lies within bins."""
        if not (baseline := self.comparison.baseline):
            return Match(math.inf, 0)
        counts = self.comparison.count_bins(self.current)
        match = find_best_match(self.comparison.create_candidate(baseline, counts), suppressors)
        within_bins = self._value_distance - baseline.measure_pooled_distance(counts)
        return Match(max(match.distance, within_bins), match.start)

    @cached_property
    def _value_distance(self) -> float:
        """The exact distance between the values. Missing ones have a rule of their own."""
        if self.is_ordered:
            return self.comparison.score.drift_score or 0
        return compute_distance(self.reference, self.current, False)

    @cached_property
    def _bound(self) -> float:
        return self._compute_bound(self.reference, self.current)

    @cached_property
    def _threshold(self) -> float:
        """The larger of the floor and of the threshold that follows from the history."""
        baseline = self.comparison.baseline
        level = baseline.compute_distance_level(self.current.sum()) if baseline else 0
        return max(self._floor, scale_level(level, self.thresholds.test_count))

    @cached_property
    def _variation_floor(self) -> float:
        baseline = self.comparison.baseline
        if not baseline or baseline.history.source == "parts":
            return math.inf
        return POLICY.distance_floor_factor * baseline.excess_variation

    @property
    def _floor(self) -> float:
        low, high = self.floors
        if math.isinf(self._variation_floor) and not self.is_ordered and self.has_default_floors:
            high = max(high, self.feature.threshold)
        if self.monitor.history_buckets and not self.monitor.is_rolling:
            # The steps between production's windows do not show slow variation.
            low = math.sqrt(low * self.floors[1])
        return float(np.clip(self._variation_floor, low, max(low, high)))

    @property
    def _is_lasting_jump(self) -> bool:
        """Whether an old incident could be excused only by another season, which the reference lacks."""
        history = self.comparison.history
        return (
            rules.DRIFT.kind in self.thresholds.open_kinds
            and history.source == "reference"
            and next(self.recent.list_non_alerting_windows(), None) is None
            and not history.get_season_mask(np.array([float(self.comparison.window.start)])).any()
        )

    def _compute_jump_bound(self, before: Floats) -> float:
        design_effect = self.comparison.design_effects[1]
        return self._compute_bound(before, self.current, (design_effect, design_effect))

    def _compute_jump_threshold(self, lag: int) -> float:
        baseline, seconds = self.comparison.baseline, self.monitor.schedule.bucket_seconds
        if not baseline or baseline.history.source == "parts":
            return math.inf
        level = baseline.compute_step_level(lag * self.comparison.window.span * seconds)
        return max(self.floors[1], POLICY.threshold_factor * level)

    def _compute_bound(
        self, before: Floats, after: Floats, design_effects: tuple[float, float] | None = None
    ) -> float:
        test_count = PERIOD_COUNT * self.thresholds.test_count
        design_effects = design_effects or self.comparison.design_effects
        return compute_sampling_bound(before, after, self.is_ordered, test_count, design_effects)

    def _is_current(self, before: Floats, after: Floats, current: Floats | None = None) -> bool:
        """Return whether the window shows most of the difference between two counts."""
        shown = project_difference(
            before, after, self.current if current is None else current, self.is_ordered
        )
        return shown >= POLICY.min_current_fraction * compute_distance(before, after, self.is_ordered)

    def _has_recovered(self) -> bool:
        """Return whether little is left of the preceding window's difference from the reference."""
        previous = self.recent.count_window(1)
        if not previous.any() or self.comparison.series.tracker.has_open_trend(self.comparison.window):
            return False
        remainder = project_difference(self.reference, previous, self.current, self.is_ordered)
        distance = compute_distance(self.reference, previous, self.is_ordered)
        return remainder < POLICY.recovered_fraction * distance

    def _create_verdict(
        self, period: ShiftPeriod, distance: float, threshold: float, before: Floats, after: Floats
    ) -> DriftVerdict:
        change = self.comparison.series.describer.describe_change(self.recent, before, after)
        if self.is_ordered and compute_distance(before, after, True) < distance / 2:
            change = Change("within_cells", None, None)
        return self._create_finding(period, distance, threshold, change)

    def _create_finding(
        self, period: ShiftPeriod, distance: float, threshold: float, change: Change
    ) -> DriftVerdict:
        alert = rules.DRIFT.create_alert(
            self.feature.name, DistributionShift(period, distance, threshold, change)
        )
        alert = replace(alert, is_marginal=period == "trend" or is_marginal(distance, threshold))
        return DriftVerdict(Finding(distance, alert, True), distance, threshold)
