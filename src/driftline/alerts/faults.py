"""Finds faults in a feature's data: absent columns, missing values, placeholders, new and lost values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from driftline.alerts import rules
from driftline.alerts.comparison import Comparison
from driftline.alerts.diagnosis import Finding, is_marginal
from driftline.alerts.effects import Effect
from driftline.alerts.policy import POLICY
from driftline.alerts.rules import AlertRule
from driftline.alerts.shares import ShareTest
from driftline.alerts.thresholds import Thresholds, Variation
from driftline.config.columns import Role
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName
from driftline.findings.details import EmptySegment, MissingColumn, ShareChange, TooFewRows
from driftline.planning.plan import WHOLE_TABLE

MIN_EXPECTED_SEGMENT_ROWS = 20
# A probability that is known, and not estimated from rows, counts as a share of this many.
KNOWN_SHARE_ROWS = 1e9


def create_finding(
    rule: AlertRule, name: str, effect: Effect, threshold: float, details: ShareChange | None = None
) -> Finding:
    """Return the finding on a share that is past `threshold`."""
    alert = rule.create_alert(name, details or ShareChange(effect.share, effect.expected))
    if rule == rules.REPEATED_VALUE:
        # A smaller rise in a common value is an ordinary shift of a discrete feature.
        requires_recovery = effect.share >= POLICY.share_ratio * effect.expected
    else:
        requires_recovery = not rule.measure and effect.share > effect.expected
    is_shift = rule in (rules.REPEATED_VALUE, rules.CATEGORY_SHARE) and not requires_recovery
    alert = replace(
        alert, requires_recovery=requires_recovery, is_marginal=is_marginal(effect.size, threshold)
    )
    return Finding(effect.size, alert, is_shift)


def measure_missing_power(
    thresholds: Thresholds, name: str, expected: float, n: float, m: float, variation: Variation
) -> Check:
    """Return the check on a column's missing values, with the smallest rise that would alert."""
    rule = rules.MISSING_VALUES
    effect = thresholds.find_detectable_rise(rule, expected, n, m, variation)
    if (
        effect is None
        and expected < 0.5
        and thresholds.find_detectable_rise(rule, expected, n, m, Variation())
    ):
        effect = 1 - expected
    return thresholds.create_check(CheckName.MISSING_VALUES, name, effect, variation.is_known)


class PresenceFinder:
    """Applies the rules on absent segments, columns and values to one window."""

    def __init__(self, comparison: Comparison, thresholds: Thresholds) -> None:
        self.comparison, self.score, self.feature = comparison, comparison.score, comparison.series.feature
        self.monitor, score = comparison.series.monitor, comparison.score
        self.min_rows = self.monitor.settings.min_rows
        share, expected = score.production_missing_share or 0, score.reference_missing_share or 0
        self.missing = Effect(share, expected, is_total=share == 1 and expected < 0.5)
        # Missing values are a share of the rows, of which there can be enough where values are too few.
        is_small_sample = min(score.reference_rows, score.production_rows) < self.min_rows
        self.test = ShareTest(comparison, replace(thresholds, is_small_sample=is_small_sample))

    def check_presence(self) -> Finding | None:
        """Return the finding on an empty segment, an absent column, or missing or unreadable values."""
        score, name = self.score, self.feature.name
        if not self.feature.has_presence_checks:
            return None
        if score.status == "no_data":
            return self._check_empty_segment()
        if score.status == "missing_column" and score.segment_id == WHOLE_TABLE and self.feature.is_required:
            details = MissingColumn(self.feature.was_in_production)
            return Finding(1, rules.MISSING_COLUMN.create_alert(name, details))
        if not min(score.reference_rows, score.production_rows) or score.status == "missing_column":
            return None
        unreadable = Effect(score.unreadable_share or 0, score.reference_unreadable_share or 0)
        if unreadable.share > unreadable.expected and (
            threshold := self.test.find_exceeded_threshold(rules.UNREADABLE_VALUES, unreadable)
        ):
            return create_finding(rules.UNREADABLE_VALUES, name, unreadable, threshold)
        # From `min_rows` on, a column without any value needs no test of significance.
        if (
            score.status == "all_missing"
            and self.missing.is_total
            and not self.test.thresholds.is_small_sample
        ):
            return create_finding(rules.MISSING_VALUES, name, self.missing, 0)
        if not (threshold := self.test.find_exceeded_threshold(rules.MISSING_VALUES, self.missing)):
            return None
        is_small_fall = 0 < self.missing.expected - self.missing.share < POLICY.missing_fall_floor
        if is_small_fall and self.monitor.history_buckets:
            return None
        return create_finding(rules.MISSING_VALUES, name, self.missing, threshold)

    def check_value_counts(self) -> Finding | None:
        """Return a finding if the reference has lost the values of a feature that was checked before."""
        monitor, score, min_rows = self.monitor, self.score, self.min_rows
        stored = None if monitor.is_rebuild else monitor.history.columns.get(self.feature.name.lower())
        n, m = score.reference_rows, score.production_rows
        if (
            not (stored and stored.was_checked)
            or score.segment_id != WHOLE_TABLE
            or self.feature.column.measure
        ):
            return None
        if score.status not in ("too_few_rows", "all_missing") or min(n, m) < min_rows:
            return None
        present_share = 1 - self.missing.expected
        if round(n * present_share) < min_rows:
            details = TooFewRows("reference", round(n * present_share), min_rows)
        elif m * present_share >= 2 * min_rows and self.test.find_exceeded_threshold(
            rules.MISSING_VALUES, self.missing
        ):
            details = TooFewRows("window", round(m * (1 - self.missing.share)), min_rows)
        else:
            return None
        return Finding(1, rules.NOT_CHECKED.create_alert(self.feature.name, details))

    def measure_power(self) -> Check:
        """Return the check on missing values."""
        test, rule, expected = self.test, rules.MISSING_VALUES, self.missing.expected
        variation = test.measure_variation(
            rule, Effect(expected, expected), test.fit_baseline(rule, self.missing)
        )
        return measure_missing_power(
            test.thresholds, self.feature.name, expected, *test.count_units(rule), variation
        )

    def _check_empty_segment(self) -> Finding | None:
        comparison, window = self.comparison, self.comparison.window
        expected = window.production_rows * self.score.reference_rows / max(window.reference_rows, 1)
        samples = comparison.series.samples.with_baseline(comparison.baseline_buckets)
        if expected < max(self.min_rows, MIN_EXPECTED_SEGMENT_ROWS) or not samples.is_always_present(
            self.score.segment_id, window
        ):
            return None
        return Finding(1, Alert("no_data", "critical", EmptySegment(expected)))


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
        value_count = counts.reference.sum()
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
