"""Finds faults in a feature's data: absent columns, missing values, placeholders, new and lost values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from driftline.alerts import rules
from driftline.alerts.comparison import FeatureComparison, Finding, Score
from driftline.alerts.effects import RARE_EVENT_RATIO, STUCK_SHARE, CellCounts, Effect
from driftline.alerts.recent_windows import MIN_CURRENT_FRACTION, PERIOD_COUNT, RecentWindows
from driftline.alerts.rules import AlertRule
from driftline.alerts.thresholds import FLOOR_FACTOR, GROSS_EFFECT, Thresholds, list_share_changes
from driftline.config.columns import Role
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName
from driftline.findings.details import EmptySegment, MissingColumn, ShareChange, TooFewRows
from driftline.planning.plan import WHOLE_TABLE, Window
from driftline.statistics.arrays import Floats

MIN_EXPECTED_SEGMENT_ROWS = 20
# A probability that is known, and not estimated from rows, counts as a share of this many.
KNOWN_SHARE_ROWS = 1e9


def create_finding(rule: AlertRule, name: str, effect: Effect, details: ShareChange | None = None) -> Finding:
    """Return the finding on a share. Its severity follows its size."""
    details = details or ShareChange(effect.share, effect.expected)
    alert = rule.create_alert(name, effect.size >= rules.CRITICAL_SHARE, details)
    if rule == rules.REPEATED_VALUE:
        # A smaller rise in a common value is an ordinary shift of a discrete feature.
        requires_recovery = effect.share >= RARE_EVENT_RATIO * effect.expected
    else:
        requires_recovery = not rule.measure and effect.share > effect.expected
    return Finding(effect.size, replace(alert, requires_recovery=requires_recovery))


def measure_missing_power(
    thresholds: Thresholds, name: str, expected: float, n: float, m: float, ordinary_rises: Floats | None
) -> Check:
    """Return the check on a column's missing values, with the smallest rise that would alert."""
    find_rise = partial(thresholds.find_detectable_rise, rules.MISSING_VALUES, expected, n, m)
    effect = find_rise(ordinary_rises)
    if effect is None and Effect(1, expected).affects_all_rows and find_rise(None):
        effect = 1 - expected
    return thresholds.create_check(CheckName.MISSING_VALUES, name, effect, ordinary_rises is not None)


class FaultFinder:
    """Applies the rules on shares to one window."""

    def __init__(
        self, comparison: FeatureComparison, score: Score, window: Window, thresholds: Thresholds
    ) -> None:
        self.comparison, self.score, self.window, self.thresholds = comparison, score, window, thresholds
        self.feature, self.min_rows = comparison.feature, comparison.monitor.settings.min_rows
        self.missing = Effect(score.production_missing_share or 0, score.reference_missing_share or 0)
        # Missing values are a share of the rows, of which there can be enough where values are too few.
        self.row_thresholds = replace(
            thresholds, is_small_sample=min(score.reference_rows, score.production_rows) < self.min_rows
        )

    def check_presence(self) -> Finding | None:
        """Return the finding on an empty segment, an absent column, or missing or unreadable values."""
        score, name = self.score, self.feature.name
        n, m = score.reference_rows, score.production_rows
        if not self.feature.has_presence_checks:
            return None
        if score.status == "no_data":
            return self._check_empty_segment()
        if score.status == "missing_column" and score.segment_id == WHOLE_TABLE and self.feature.is_required:
            details = MissingColumn(self.feature.was_in_production)
            return Finding(1, rules.MISSING_COLUMN.create_alert(name, True, details))
        if not min(n, m) or score.status == "missing_column":
            return None
        unreadable = Effect(score.unreadable_share or 0, score.reference_unreadable_share or 0)
        if _has_risen(self.row_thresholds, rules.UNREADABLE_VALUES, unreadable, n, m):
            return create_finding(rules.UNREADABLE_VALUES, name, unreadable)
        # From `min_rows` on, a column without any value needs no test of significance.
        is_empty = score.status == "all_missing" and min(n, m) >= self.min_rows
        if (is_empty and self.missing.affects_all_rows) or self._is_unusually_missing():
            return create_finding(rules.MISSING_VALUES, name, self.missing)
        return None

    def check_value_counts(self) -> Finding | None:
        """Return a finding if a side has lost the values of a feature that was checked before."""
        monitor, score, min_rows = self.comparison.monitor, self.score, self.min_rows
        stored = None if monitor.is_rebuild else monitor.history.columns.get(self.feature.name.lower())
        n, m = score.reference_rows, score.production_rows
        if (
            not stored
            or not stored.was_checked
            or score.segment_id != WHOLE_TABLE
            or self.feature.column.measure
        ):
            return None
        if score.status not in ("too_few_rows", "all_missing") or min(n, m) < min_rows:
            return None
        present_share = 1 - self.missing.expected
        if round(n * present_share) < min_rows:
            details = TooFewRows("reference", round(n * present_share), min_rows)
        elif m * present_share >= 2 * min_rows and self._is_unusually_missing():
            details = TooFewRows("window", round(m * (1 - self.missing.share)), min_rows)
        else:
            return None
        return Finding(1, rules.NOT_CHECKED.create_alert(self.feature.name, True, details))

    def check_defects(self, counts: CellCounts, defect: str) -> Iterator[Finding]:
        """Yield a finding if a flag that marks invalid values is set more often than in the reference."""
        is_set, n, m = counts.values > 0, counts.reference.sum(), counts.window.sum()
        effect = Effect(counts.window[is_set].sum() / m, counts.reference[is_set].sum() / n)
        if _has_risen(self.thresholds, rules.INVALID_VALUES, effect, n, m):
            details = ShareChange(effect.share, effect.expected, defect=defect)
            yield create_finding(rules.INVALID_VALUES, self.feature.name, effect, details)

    def check_cells(self, counts: CellCounts, recent: RecentWindows) -> Iterator[Finding]:
        """Yield a finding for each rule on cells that the window breaks."""
        comparison = self.comparison
        n, m = counts.reference.sum(), counts.window.sum()
        for rule in rules.list_cell_rules(comparison.is_ordered):
            assert rule.measure
            effect = rule.measure(counts)
            # A refitted model predicts other values than its out-of-fold copies did.
            if self.feature.column.role == Role.PREDICTION and (
                rule == rules.NEW_VALUES or (rule == rules.REPEATED_VALUE and effect.share < STUCK_SHARE)
            ):
                continue
            is_alert = self.thresholds.is_share_alert(
                rule, effect, n, m, partial(self._list_sizes, rule, effect)
            )
            if (
                is_alert
                or self._is_far_outside(rule, effect, counts)
                or self._has_accumulated(rule, effect, counts, recent)
            ):
                assert effect.cell_index is not None
                details = ShareChange(
                    effect.share,
                    effect.expected,
                    comparison.describer.name_cell(recent, effect.cell_index),
                    not comparison.is_ordered,
                    comparison.describer.describe_change(recent, counts.reference, counts.window),
                )
                yield create_finding(rule, self.feature.name, effect, details)

    def check_stuck_category(self, counts: CellCounts, recent: RecentWindows) -> Iterator[Finding]:
        """Yield a finding if every row has one category, which no window of the baseline has come near."""
        if self.comparison.is_ordered or np.count_nonzero(counts.window) > 1 or not counts.is_stuck:
            return
        index, baseline = int(counts.window.argmax()), self.comparison.get_baseline(self.window)
        effect = Effect(1, counts.shares[1][index], index, int(np.count_nonzero(counts.reference)))
        if not baseline or baseline.list_cell_shares(index).max() >= STUCK_SHARE:
            return
        n, m = counts.reference.sum(), counts.window.sum()
        if self.thresholds.is_share_alert(rules.REPEATED_VALUE, effect, n, m, lambda: np.empty(0)):
            details = ShareChange(
                1, effect.expected, self.comparison.describer.name_cell(recent, index), True
            )
            yield create_finding(rules.REPEATED_VALUE, self.feature.name, effect, details)

    def measure_missing_power(self) -> Check:
        """Return the check on missing values."""
        baseline, expected = self.comparison.get_baseline(self.window), self.missing.expected
        n, m = self.score.reference_rows, self.score.production_rows
        rises = baseline.missing_shares - expected if baseline else None
        return measure_missing_power(self.row_thresholds, self.feature.name, expected, n, m, rises)

    def measure_value_power(self, counts: CellCounts, is_defect_flag: bool) -> Check:
        """Return the check on values, with the smallest share of unseen or invalid ones that would alert."""
        n, m, baseline = (
            counts.reference.sum(),
            counts.window.sum(),
            self.comparison.get_baseline(self.window),
        )
        candidates: list[tuple[AlertRule, float]]
        if is_defect_flag:
            candidates = [(rules.INVALID_VALUES, counts.reference[counts.values > 0].sum() / n)]
        elif self.comparison.is_ordered:
            candidates = [(rules.OUT_OF_RANGE, min(2 / n, 1)), (rules.REPEATED_VALUE, 1 / n)]
        else:
            singleton_share = (counts.reference == 1).sum() / n
            candidates = [(rules.NEW_CATEGORIES, singleton_share), (rules.CATEGORY_SHARE, 1 / n)]
        effect = None
        for rule, expected in candidates:
            sizes = baseline.list_effect_sizes(rule) if baseline and rule.measure else None
            effect = self.thresholds.find_detectable_rise(rule, expected, n, m, sizes)
            if effect is None and rule == rules.OUT_OF_RANGE and counts.has_tail_bound:
                effect = self.thresholds.find_detectable_rise(rule, 0, KNOWN_SHARE_ROWS, m, sizes)
                effect = effect and max(effect, GROSS_EFFECT)
            if effect is not None:
                effect = max(effect, 1 / m)
                break
        return self.thresholds.create_check(CheckName.VALUES, self.feature.name, effect, bool(baseline))

    def _is_far_outside(self, rule: AlertRule, effect: Effect, counts: CellCounts) -> bool:
        """Return whether most values are so far out of range that their distance rules out chance."""
        if rule != rules.OUT_OF_RANGE or effect.share <= GROSS_EFFECT or not counts.has_tail_bound:
            return False
        bounded = Effect(effect.share, min(counts.bound_outside_probability(), effect.share))
        return self.thresholds.is_share_alert(
            rule, bounded, KNOWN_SHARE_ROWS, counts.window.sum(), partial(self._list_sizes, rule, effect)
        )

    def _has_accumulated(
        self, rule: AlertRule, effect: Effect, counts: CellCounts, recent: RecentWindows
    ) -> bool:
        """Return whether a steady feature has had this effect in one cell over several windows."""
        index, thresholds = effect.cell_index, self.thresholds
        if index is None or effect.search_count == 1 or effect.size <= thresholds.get_floors(rule)[0]:
            return False
        for pooled in recent.list_pooled_counts(is_open=rule.kind in thresholds.open_kinds):
            lasting = Effect(
                pooled[index] / pooled.sum(), effect.expected, index, PERIOD_COUNT * effect.search_count
            )
            is_current = (
                lasting.size
                and (effect.share - effect.expected) / (lasting.share - effect.expected)
                >= MIN_CURRENT_FRACTION
            )
            n, m = counts.reference.sum(), pooled.sum()
            if (
                is_current
                and thresholds.is_share_alert(rule, lasting, n, m, lambda: np.empty(0))
                and self._is_steady()
            ):
                return True
        return False

    def _is_steady(self) -> bool:
        baseline = self.comparison.get_baseline(self.window)
        return baseline is not None and FLOOR_FACTOR * baseline.excess_variation <= rules.DRIFT.floors[0]

    def _list_sizes(self, rule: AlertRule, effect: Effect) -> Floats | None:
        if not (baseline := self.comparison.get_baseline(self.window)):
            return None
        sizes = baseline.list_effect_sizes(rule)
        is_stuck = (
            rule == rules.REPEATED_VALUE and effect.share == 1 and sizes.max() < STUCK_SHARE * effect.size
        )
        if is_stuck or (rule == rules.REPEATED_VALUE and self._is_steady()):
            return sizes[:0]
        # A rare category, such as a holiday, may be in fewer windows than a percentile sees.
        if not rule.is_ordered and effect.cell_index is not None and effect.search_count > 1:
            own = list_share_changes(effect, baseline.list_cell_shares(effect.cell_index))
            return np.maximum(sizes, own.max())
        return sizes

    def _list_missing_changes(self, effect: Effect) -> Floats | None:
        """A column that is wholly missing alerts whatever its ordinary variation."""
        if effect.affects_all_rows:
            return None
        baseline = self.comparison.get_baseline(self.window)
        return list_share_changes(effect, baseline.missing_shares) if baseline else None

    def _is_unusually_missing(self) -> bool:
        n, m = self.score.reference_rows, self.score.production_rows
        return self.row_thresholds.is_share_alert(
            rules.MISSING_VALUES, self.missing, n, m, partial(self._list_missing_changes, self.missing)
        )

    def _check_empty_segment(self) -> Finding | None:
        window, comparison = self.window, self.comparison
        expected = window.production_rows * self.score.reference_rows / max(window.reference_rows, 1)
        if expected < max(
            self.min_rows, MIN_EXPECTED_SEGMENT_ROWS
        ) or not comparison.samples.is_always_present(comparison.segment_id, window.occupied_span):
            return None
        return Finding(1, Alert("no_data", "critical", EmptySegment(expected)))


def _has_risen(thresholds: Thresholds, rule: AlertRule, effect: Effect, n: float, m: float) -> bool:
    return effect.share > effect.expected and thresholds.is_share_alert(rule, effect, n, m, lambda: None)
