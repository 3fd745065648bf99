"""Finds absent segments and columns, and missing or unreadable values."""

from dataclasses import replace

from driftline.alerts import rules
from driftline.alerts.comparison import Comparison
from driftline.alerts.diagnosis import Finding
from driftline.alerts.effects import Effect
from driftline.alerts.policy import POLICY
from driftline.alerts.shares import ShareTest, create_finding
from driftline.alerts.thresholds import Thresholds, Variation
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName
from driftline.findings.details import EmptySegment, MissingColumn, TooFewRows
from driftline.planning.plan import WHOLE_TABLE

MIN_EXPECTED_SEGMENT_ROWS = 20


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
