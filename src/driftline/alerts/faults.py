"""Finds faults in a feature's values: placeholders, outliers, and new, lost or invalid values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from driftline.alerts import rules
from driftline.alerts.comparison import Comparison
from driftline.alerts.diagnosis import Finding
from driftline.alerts.effects import Effect
from driftline.alerts.policy import POLICY
from driftline.alerts.rules import AlertRule
from driftline.alerts.shares import ShareTest, create_finding
from driftline.alerts.thresholds import Thresholds
from driftline.config.columns import Role
from driftline.findings.checks import Check, CheckName
from driftline.findings.details import ShareChange

# A probability that is known, and not estimated from rows, counts as a share of this many.
KNOWN_SHARE_ROWS = 1e9


class ValueFinder:
    """Applies the rules on cells to one window."""

    def __init__(self, comparison: Comparison, thresholds: Thresholds) -> None:
        self.comparison, self.thresholds, self.counts = comparison, thresholds, comparison.counts
        self.feature, self.describer = comparison.series.feature, comparison.series.describer
        self.test = ShareTest(comparison, thresholds)

    def check_defects(self, defect: str) -> Iterator[Finding]:
        """Yield a finding if a flag that marks invalid values is set more often than in the reference."""
        share, expected = (each[self.counts.values > 0].sum() for each in self.counts.shares)
        effect, details = Effect(share, expected), ShareChange(share, expected, defect=defect)
        if share > expected and (
            threshold := self.test.find_exceeded_threshold(rules.INVALID_VALUES, effect)
        ):
            yield create_finding(rules.INVALID_VALUES, self.feature.name, effect, threshold, details)

    def check_cells(self) -> Iterator[Finding]:
        """Yield a finding for each rule on cells that the window breaks."""
        for rule in rules.list_cell_rules(self.comparison.is_ordered):
            assert rule.measure
            effect = rule.measure(self.counts)
            # A refitted model predicts other values than its out-of-fold copies did.
            if self.feature.column.role == Role.PREDICTION and (
                rule == rules.NEW_VALUES
                or (rule == rules.REPEATED_VALUE and effect.share < POLICY.stuck_share)
            ):
                continue
            threshold = self.test.find_exceeded_threshold(rule, effect) or self._test_far_outliers(
                rule, effect
            )
            if threshold:
                yield from self._describe_effect(rule, effect, threshold)

    def check_stuck_value(self) -> Iterator[Finding]:
        """Yield a finding if every row has one value, which no window of the history has come near."""
        counts, rule = self.counts, rules.REPEATED_VALUE
        if np.count_nonzero(counts.window) > 1 or not counts.is_stuck:
            return
        index = int(counts.window.argmax())
        effect = Effect(
            1, counts.shares[1][index], index, int(np.count_nonzero(counts.reference)), is_total=True
        )
        threshold = self.test.find_exceeded_threshold(rule, effect)
        if threshold and (baseline := self.test.fit_baseline(rule, effect)):
            shares = baseline.vectors[:, 0]
            if self.comparison.is_ordered:
                history = self.comparison.history
                shares = self.comparison.series.values.compare_common_values(history)[0][:, 0]
            if baseline.history.source != "parts" and np.nanmax(shares) < POLICY.stuck_share:
                yield from self._describe_effect(rule, effect, threshold)

    def measure_power(self, is_defect_flag: bool) -> Check:
        """Return the check on values, with the smallest share of unseen or invalid ones that would alert."""
        counts, test = self.counts, self.test
        value_count = float(counts.reference.sum())
        expected: float
        if is_defect_flag:
            rule, expected = rules.INVALID_VALUES, counts.shares[1][counts.values > 0].sum()
        elif self.comparison.is_ordered:
            rule, expected = rules.OUT_OF_RANGE, counts.expected_outside_share
        else:
            rule, expected = rules.NEW_CATEGORIES, (counts.reference == 1).sum() / value_count
        (n, m), effect = test.count_units(rule), Effect(expected, expected)
        variation = test.measure_variation(rule, effect, test.fit_baseline(rule, effect))
        rise = self.thresholds.find_detectable_rise(rule, expected, n, m, variation)
        if rise is None and rule == rules.OUT_OF_RANGE and counts.has_tail_bound:
            rise = self.thresholds.find_detectable_rise(rule, 0, KNOWN_SHARE_ROWS, m, variation)
            rise = rise and max(rise, POLICY.gross_effect)
        if rise is None and not is_defect_flag:
            rule = rules.REPEATED_VALUE if self.comparison.is_ordered else rules.CATEGORY_SHARE
            variation = test.measure_variation(rule, effect, test.fit_baseline(rule, effect))
            rise = self.thresholds.find_detectable_rise(rule, 1 / value_count, n, m, variation)
        rise = rise and max(rise, 1 / counts.window.sum())
        return self.thresholds.create_check(CheckName.VALUES, self.feature.name, rise, variation.is_known)

    def _describe_effect(self, rule: AlertRule, effect: Effect, threshold: float) -> Iterator[Finding]:
        """Yield the finding, unless a repeated value consists of different numbers in one cell."""
        assert effect.cell_index is not None
        comparison, recent = self.comparison, self.comparison.recent
        low, high = recent.find_extremes(effect.cell_index)
        if rule == rules.REPEATED_VALUE and low < high:
            samples = comparison.series.samples
            values = samples.get_window_rows(comparison.window).values
            values = values[samples.get_segment_mask(values, comparison.score.segment_id)]
            values = values[:, self.feature.column.index]
            values, counts = np.unique(values[(values >= low) & (values <= high)], return_counts=True)
            if counts.max(initial=0) <= max(1, counts.sum() * effect.size / effect.share / 2):
                return
            low = values[counts.argmax()]
        details = ShareChange(
            effect.share,
            effect.expected,
            self.describer.name_value(recent, effect.cell_index, low),
            not comparison.is_ordered,
            self.describer.describe_change(recent, self.counts.reference, self.counts.window),
        )
        yield create_finding(rule, self.feature.name, effect, threshold, details)

    def _test_far_outliers(self, rule: AlertRule, effect: Effect) -> float | None:
        """Test whether most values are so far out of range that their distance rules out chance."""
        counts = self.counts
        if rule != rules.OUT_OF_RANGE or effect.share <= POLICY.gross_effect or not counts.has_tail_bound:
            return None
        bounded = replace(effect, expected=min(counts.bound_outside_probability(), effect.share))
        return self.test.find_exceeded_threshold(rule, bounded, (KNOWN_SHARE_ROWS, counts.window.sum()))
