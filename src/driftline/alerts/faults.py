"""Finds faults in a feature's data: absent columns, missing values, placeholders, new and lost values."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from driftline.alerts import messages, rules
from driftline.alerts.comparison import FeatureComparison, Finding, Score
from driftline.alerts.descriptions import format_share
from driftline.alerts.effects import CellCounts, Effect
from driftline.alerts.recent_windows import MIN_CURRENT_FRACTION, PERIOD_COUNT, RecentWindows
from driftline.alerts.rules import Alert, AlertRule
from driftline.alerts.samples import WHOLE_TABLE
from driftline.alerts.thresholds import FLOOR_FACTOR, Thresholds, list_share_changes
from driftline.config.columns import Role
from driftline.planning.plan import Window
from driftline.statistics.arrays import Floats

MIN_EXPECTED_SEGMENT_ROWS = 20
# A value that fills this share of a window is stuck, unless the reference's windows have come as near.
STUCK_SHARE = 0.95


def create_finding(rule: AlertRule, name: str, effect: Effect, **figures: str) -> Finding:
    """Return the finding on a share. Its severity follows its size."""
    shares = {"share": format_share(effect.share), "expected": format_share(effect.expected)}
    return Finding(
        effect.size, rule.create_alert(name, effect.size >= rules.CRITICAL_SHARE, **shares, **figures)
    )


class FaultFinder:
    """Applies the rules on shares to one window."""

    def __init__(
        self, comparison: FeatureComparison, score: Score, window: Window, thresholds: Thresholds
    ) -> None:
        self.comparison, self.score, self.window, self.thresholds = comparison, score, window, thresholds
        self.feature, self.min_rows = comparison.feature, comparison.monitor.settings.min_rows
        self.missing = Effect(score.production_missing_share or 0, score.reference_missing_share or 0)

    def check_presence(self) -> Finding | None:
        """Return the finding on an empty segment, an absent column, or missing or unreadable values."""
        comparison, score, name = self.comparison, self.score, self.feature.name
        n, m = score.reference_rows, score.production_rows
        # A target arrives late, and a measure is missing where its feature is.
        if self.feature.column.role in (Role.TARGET, Role.MEASURE):
            return None
        if score.status == "no_data":
            return self._check_empty_segment()
        if score.status == "missing_column":
            is_alert = comparison.segment_id == WHOLE_TABLE and self.feature.is_required
            return Finding(1, rules.MISSING_COLUMN.create_alert(name, is_critical=True)) if is_alert else None
        if min(n, m) < self.min_rows:
            return None
        unreadable = Effect(score.unreadable_share or 0, score.reference_unreadable_share or 0)
        if self._has_risen(rules.UNREADABLE_VALUES, unreadable, n, m):
            return create_finding(rules.UNREADABLE_VALUES, name, unreadable)
        if (score.status == "all_missing" and self.missing.is_emptied) or self._is_unusually_missing():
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
            side, count = "the reference", n * present_share
        elif m * present_share >= 2 * min_rows and self._is_unusually_missing():
            side, count = "the window", m * (1 - self.missing.share)
        else:
            return None
        cause = messages.TOO_FEW_VALUES_CAUSE.format(side=side, count=count, min_rows=min_rows)
        return Finding(
            1,
            rules.NOT_CHECKED.create_alert(
                self.feature.name, True, cause=cause, fix=messages.TOO_FEW_VALUES_FIX
            ),
        )

    def check_defects(self, counts: CellCounts, defect: str) -> Iterator[Finding]:
        """Yield a finding if a flag that marks invalid values is set more often than in the reference."""
        is_set, n, m = counts.values > 0, counts.reference.sum(), counts.window.sum()
        effect = Effect(counts.window[is_set].sum() / m, counts.reference[is_set].sum() / n)
        if self._has_risen(rules.INVALID_VALUES, effect, n, m):
            yield create_finding(rules.INVALID_VALUES, self.feature.name, effect, defect=defect)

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
            if is_alert or self._has_accumulated(rule, effect, counts, recent):
                assert effect.cell_index is not None
                yield create_finding(
                    rule,
                    self.feature.name,
                    effect,
                    value=comparison.describer.name_cell(recent, effect.cell_index),
                    detail=comparison.describer.describe_change(recent, counts.reference, counts.window),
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

    def _has_risen(self, rule: AlertRule, effect: Effect, n: float, m: float) -> bool:
        return effect.share > effect.expected and self.thresholds.is_share_alert(
            rule, effect, n, m, lambda: None
        )

    def _is_unusually_missing(self) -> bool:
        def list_changes() -> Floats | None:
            baseline = self.comparison.get_baseline(self.window)
            return list_share_changes(self.missing, baseline.missing_shares) if baseline else None

        n, m = self.score.reference_rows, self.score.production_rows
        return self.thresholds.is_share_alert(rules.MISSING_VALUES, self.missing, n, m, list_changes)

    def _check_empty_segment(self) -> Finding | None:
        window, comparison = self.window, self.comparison
        expected = window.production_rows * self.score.reference_rows / max(window.reference_rows, 1)
        if expected < max(
            self.min_rows, MIN_EXPECTED_SEGMENT_ROWS
        ) or not comparison.samples.is_always_present(comparison.segment_id, window.occupied_span):
            return None
        finding = messages.EMPTY_SEGMENT.format(expected=expected)
        return Finding(1, Alert("no_data", "critical", finding, recommendation=messages.EMPTY_SEGMENT_ADVICE))
