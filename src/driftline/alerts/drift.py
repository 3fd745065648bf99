"""Decides whether a distribution has moved: in one window, over several, or in a jump from the last."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from driftline.alerts import rules
from driftline.alerts.comparison import FeatureComparison, Finding, Score
from driftline.alerts.recent_windows import MIN_CURRENT_FRACTION, PERIOD_COUNT, RecentWindows
from driftline.alerts.recovery import RECOVERED_FRACTION
from driftline.alerts.reference_windows import MIN_WINDOWS
from driftline.alerts.thresholds import FLOOR_FACTOR, THRESHOLD_FACTOR, Thresholds, compute_alert_threshold
from driftline.config.durations import UNIT_SECONDS, to_datetime
from driftline.findings.checks import Check, CheckName
from driftline.findings.details import Change, DistributionShift
from driftline.messages import notes
from driftline.planning.context import LEARNING_SPANS, LEARNING_WEEKS
from driftline.planning.plan import WHOLE_TABLE, Window
from driftline.statistics.arrays import Floats
from driftline.statistics.distances import compute_distance, compute_excess_variation, project_difference
from driftline.statistics.significance import compute_sampling_bound

# Total variation adds up the small changes of every category.
MIN_CATEGORICAL_FLOOR = 0.05
# Weeks straddle months differently each year, by up to half of their days.
CALENDAR_THRESHOLD = 0.5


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

    def __init__(
        self,
        comparison: FeatureComparison,
        score: Score,
        window: Window,
        thresholds: Thresholds,
        recent: RecentWindows,
    ) -> None:
        assert comparison.cells
        self.comparison, self.score, self.window = comparison, score, window
        self.thresholds, self.recent, self.cells = thresholds, recent, comparison.cells
        self.monitor, self.feature, self.is_ordered = (
            comparison.monitor,
            comparison.feature,
            comparison.is_ordered,
        )
        self.fraction, self.floors = thresholds.get_fraction(rules.DRIFT), thresholds.get_floors(rules.DRIFT)
        if not self.is_ordered and rules.DRIFT.kind not in thresholds.min_effects:
            self.floors = max(self.floors[0], MIN_CATEGORICAL_FLOOR), self.floors[1]
        if self.monitor.follows_calendar(self.feature, comparison.get_span(window)):
            self.floors = (max(CALENDAR_THRESHOLD, self.floors[0]),) * 2
        self.reference, self.current = self.cells.reference_counts, self.recent.count_window(0)
        if self.fraction < 1 and (thresholds.is_small_sample or self._has_recovered()):
            self.fraction = 1

    def find_drift(self) -> DriftVerdict:
        """Return the verdict of the first rule that alerts, or else that on the window alone."""
        verdict = self._check_window()
        if verdict.finding or not self.recent.are_evidence:
            return verdict
        # The test over several windows goes on while an alert is open, or only every second would alert.
        is_excused = verdict.similar_window_start and self.fraction == 1
        return self._check_jump() or (None if is_excused else self._check_accumulated()) or verdict

    def measure_power(self) -> Check:
        """Return the check on drift, with the smallest distance that would alert."""
        threshold = self._threshold
        if threshold >= 1 and (preceding := next(self.recent.list_non_alerting_windows(), None)):
            threshold = self._compute_jump_threshold(*preceding)
        effect = threshold if threshold < 1 else None
        return self.thresholds.create_check(
            CheckName.DRIFT, self.feature.name, effect, self._min_threshold < 1
        )

    @property
    def _missing_count(self) -> float:
        return (self.score.production_missing_share or 0) * self.score.production_rows

    @cached_property
    def _unresolved_distance(self) -> float:
        """The part of D that lies within cells. Other windows are compared by cell, so none explains it."""
        if not self.is_ordered:
            return 0
        return (self.score.drift_score or 0) - compute_distance(self.reference, self.current, True)

    @cached_property
    def _min_threshold(self) -> float:
        """The part of the threshold that needs no baseline."""
        score, reference, current = self.score, self.reference, self.current
        if not self.is_ordered:
            reference = np.append(reference, (score.reference_missing_share or 0) * score.reference_rows)
            current = np.append(current, self._missing_count)
        return max(self.floors[0], self._compute_bound(reference, current))

    @cached_property
    def _threshold(self) -> float:
        threshold = max(self._min_threshold, self._floor)
        if baseline := self.comparison.get_baseline(self.window):
            ordinary = compute_alert_threshold(baseline.ordinary_distances, self.thresholds.test_count)
            return max(threshold, ordinary)
        return threshold

    def _check_window(self) -> DriftVerdict:
        distance = pooled_distance = self.score.drift_score or 0
        verdict = DriftVerdict(note=notes.TOO_SMALL if self.score.drift_detected else None)
        if distance <= self.fraction * self._min_threshold:
            # A segment has no row in drift_checks, so it is spared the fit of a baseline.
            threshold = self._threshold if self.comparison.segment_id == WHOLE_TABLE else self._min_threshold
            return replace(verdict, alert_score=distance, alert_threshold=threshold)
        threshold = self._threshold
        if baseline := self.comparison.get_baseline(self.window):
            first_bucket = self.window.window_id - baseline.windows.span + 1
            nearest, similar_bucket = baseline.find_nearest(self.current, self._missing_count, first_bucket)
            nearest = max(nearest, self._unresolved_distance)
            # A lasting fault is not excused by a season that merely looks like it.
            if not (self._has_long_incident and baseline.lacks_season(first_bucket)):
                distance = min(pooled_distance, nearest)
            verdict = DriftVerdict(note=notes.WITHIN_VARIATION)
            if nearest < pooled_distance and nearest <= threshold:
                verdict = self._describe_similar(similar_bucket, baseline.windows.span)
        elif distance > self.fraction * threshold and (similar := self._find_weekly_match(threshold)):
            distance, verdict = similar[0], self._describe_similar(similar[1], self.window.span)
        if distance > self.fraction * threshold:
            return self._create_verdict("window", distance, threshold, self.reference, self.current)
        return replace(verdict, alert_score=distance, alert_threshold=threshold)

    def _check_jump(self) -> DriftVerdict | None:
        """Compare the step from the newest window that had no alert with the reference's steps."""
        lag, before = next(self.recent.list_non_alerting_windows(), (0, self.current))
        distance = compute_distance(before, self.current, self.is_ordered)
        if distance <= self.fraction * self.floors[1]:
            return None
        if distance <= self.fraction * (threshold := self._compute_jump_threshold(lag, before)):
            return None
        return self._create_verdict("jump", distance, threshold, before, self.current)

    def _compute_jump_threshold(self, lag: int, before: Floats) -> float:
        """It is infinite if the baseline has too few steps of `lag` windows."""
        baseline = self.comparison.get_baseline(self.window)
        steps = baseline.list_step_distances(lag * self.window.span) if baseline else np.empty(0)
        if len(steps) < MIN_WINDOWS - 1:
            return math.inf
        return max(
            self.floors[1], self._compute_bound(before, self.current), THRESHOLD_FACTOR * float(steps.max())
        )

    def _check_accumulated(self) -> DriftVerdict | None:
        """Pool the window with those before it, which lowers the sampling error of a steady feature."""
        for pooled in self.recent.list_pooled_counts(is_open=self.fraction < 1):
            distance = compute_distance(self.reference, pooled, self.is_ordered)
            threshold = max(self.floors[0], self._compute_bound(self.reference, pooled))
            # The variation is learnt last, because it needs the baseline.
            if distance <= self.fraction * threshold or self._variation_floor > self.floors[0]:
                continue
            threshold = max(threshold, self._floor)
            current = project_difference(self.reference, pooled, self.current, self.is_ordered)
            if current >= MIN_CURRENT_FRACTION * distance and distance > self.fraction * threshold:
                return self._create_verdict("accumulated", distance, threshold, self.reference, pooled)
        return None

    @cached_property
    def _variation_floor(self) -> float:
        """A multiple of the variation in the reference, or else in production. Infinite if unknown."""
        if baseline := self.comparison.get_baseline(self.window):
            return FLOOR_FACTOR * baseline.excess_variation
        windows = (
            [self.recent.count_window(lag) for lag in range(1, LEARNING_SPANS + 1)]
            if self._uses_production_baseline
            else []
        )
        steps = list(pairwise(each for each in windows if each.sum() >= self.monitor.settings.min_rows))
        if len(steps) < MIN_WINDOWS - 1:
            return np.inf
        # One fault is one step, so it leaves the median as it was.
        excess = np.median([compute_excess_variation(a[None], b[None], self.is_ordered) for a, b in steps])
        return FLOOR_FACTOR * float(excess)

    @property
    def _floor(self) -> float:
        low, high = self.floors
        if not self.comparison.get_baseline(self.window):
            if not self.is_ordered and rules.DRIFT.kind not in self.thresholds.min_effects:
                high = max(high, self.feature.threshold)
            # A few windows of production do not show slow variation.
            low = math.sqrt(low * high)
        return float(np.clip(self._variation_floor, low, high))

    @property
    def _uses_production_baseline(self) -> bool:
        """Whether production's preceding windows stand in for those of a reference without times."""
        return self.monitor.schedule.has_time and not self.monitor.reference.time

    @property
    def _has_long_incident(self) -> bool:
        is_open = rules.DRIFT.kind in self.thresholds.open_kinds and not self.monitor.is_rolling
        return is_open and next(self.recent.list_non_alerting_windows(), None) is None

    def _find_weekly_match(self, threshold: float) -> tuple[float, int] | None:
        """Return the distance to the same time of the last weeks and its bucket, if it is a cycle's phase.

        It is if all those weeks are alike, and the last week also had a window like the reference.
        """
        week = UNIT_SECONDS["week"] // self.monitor.schedule.bucket_seconds
        if (
            not self._uses_production_baseline
            or self.window.span >= week
            or self._unresolved_distance > threshold
        ):
            return None
        weeks = [self.recent.count_shifted(count * week) for count in range(1, LEARNING_WEEKS + 1)]
        distances = [compute_distance(each, self.current, self.is_ordered) for each in weeks if each.any()]
        others = (self.recent.count_window(lag) for lag in range(1, week // self.window.span))
        if len(distances) < 2 or max(distances) > max(threshold, self._compute_bound(weeks[0], self.current)):
            return None
        if not any(
            each.any() and compute_distance(self.reference, each, self.is_ordered) <= threshold
            for each in others
        ):
            return None
        return min(distances[0], threshold * self.fraction), self.window.first_bucket - week

    def _has_recovered(self) -> bool:
        """Return whether little is left of the preceding window's difference from the reference."""
        previous = self.recent.count_window(1)
        if not previous.any():
            return False
        remainder = project_difference(self.reference, previous, self.current, self.is_ordered)
        return remainder < RECOVERED_FRACTION * compute_distance(self.reference, previous, self.is_ordered)

    def _compute_bound(self, reference: Floats, production: Floats) -> float:
        unit_counts = self.comparison.samples.count_independent_units(self.feature, self.window)
        return compute_sampling_bound(
            reference,
            production,
            self.is_ordered,
            PERIOD_COUNT * self.thresholds.test_count,
            unit_counts,
        )

    def _describe_similar(self, first_bucket: int, span: int) -> DriftVerdict:
        schedule = self.monitor.schedule
        start = to_datetime(schedule.get_bucket_start(first_bucket))
        note = notes.describe_similar_window(start, span * schedule.bucket_seconds)
        return DriftVerdict(similar_window_start=start, note=note)

    def _create_verdict(
        self,
        period: Literal["window", "accumulated", "jump"],
        distance: float,
        threshold: float,
        before: Floats,
        after: Floats,
    ) -> DriftVerdict:
        change = self.comparison.describer.describe_change(self.recent, before, after)
        if period == "window" and self._unresolved_distance > distance / 2:
            change = Change("within_cells", None, None)
        is_critical = distance > max(rules.CRITICAL_SHARE, 2 * threshold)
        details = DistributionShift(period, distance, threshold, change)
        alert = rules.DRIFT.create_alert(self.feature.name, is_critical, details)
        return DriftVerdict(Finding(distance, alert), distance, threshold)
