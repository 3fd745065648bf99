"""Takes a share of a window's rows through the stages baseline, threshold and suppress."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from driftline.alerts import rules
from driftline.alerts.baseline import Baseline, fit_baseline
from driftline.alerts.comparison import Comparison
from driftline.alerts.diagnosis import Finding, is_marginal
from driftline.alerts.effects import Effect
from driftline.alerts.history import History
from driftline.alerts.policy import POLICY
from driftline.alerts.rules import AlertRule
from driftline.alerts.suppressors import YEARLY_SUPPRESSORS, find_best_match, match_cycle
from driftline.alerts.thresholds import Thresholds, Variation
from driftline.findings.details import ShareChange


def measure_variation(baseline: Baseline | None, sign: float, row_count: float) -> Variation:
    """Return the variation of a share of `row_count` rows in the direction of `sign`."""
    if not baseline:
        return Variation()
    return Variation(
        baseline.compute_share_level(sign, row_count),
        baseline.history.source != "parts",
        baseline.compute_excess_fraction(row_count),
    )


@dataclass(frozen=True)
class ShareTest:
    """Tests the shares of one comparison."""

    comparison: Comparison
    thresholds: Thresholds

    def find_exceeded_threshold(
        self, rule: AlertRule, effect: Effect, sizes: tuple[float, float] | None = None
    ) -> float | None:
        """Return the threshold that an effect exceeds, or None if it does not alert.

        `sizes` has the rows behind the two shares, if those are not the independent values of the two sides.
        """
        thresholds = self.thresholds
        if not (
            chance_ratio := thresholds.measure_chance_ratio(rule, effect, *sizes or self.count_units(rule))
        ):
            return None
        baseline = None if effect.is_total else self.fit_baseline(rule, effect)
        variation = Variation(0, True) if effect.is_total else self.measure_variation(rule, effect, baseline)
        threshold = thresholds.compute_threshold(rule, effect, variation)
        if not thresholds.is_exceeded(rule, effect, threshold) or self._is_suppressed(rule, effect, baseline):
            return None
        return max(threshold, effect.size / chance_ratio)

    def count_units(self, rule: AlertRule) -> tuple[float, float]:
        """Return the independent rows of the reference and of the window: all, or those with a value."""
        comparison, score = self.comparison, self.comparison.score
        if rule in rules.PRESENCE_RULES:
            n, m = float(score.reference_rows), float(score.production_rows)
        else:
            n, m = comparison.counts.reference.sum(), comparison.counts.window.sum()
        return max(n / comparison.design_effects[0], 1), max(m / comparison.design_effects[1], 1)

    def fit_baseline(
        self, rule: AlertRule, effect: Effect, history: History | None = None
    ) -> Baseline | None:
        """Return the share that `effect` is about in each window of `history`, or of the comparison's."""
        comparison = self.comparison
        values, windows = comparison.series.values, history or comparison.history
        if rule in (rules.UNREADABLE_VALUES, rules.INVALID_VALUES) or not windows.is_sufficient:
            return None
        if windows.source == "production" and comparison.baseline_buckets is None:
            # Against a fixed reference, a change of level that went unnoticed must count as one step only.
            windows = replace(windows, radius=windows.length)
        # Without a cell, as when a check's power is measured, a rule on values has an empty range.
        bounds = None if rule in rules.PRESENCE_RULES else (np.inf, np.inf)
        if rule == rules.OUT_OF_RANGE:
            bounds = comparison.counts.plausible_range
        elif effect.cell_index is not None:
            bounds = comparison.recent.find_extremes(effect.cell_index)

        def fit_share() -> Baseline | None:
            if bounds is None:
                counts = values.count_missing(windows)
            else:
                counts = values.count_ranges(windows, *np.array(bounds)[:, None])
            counts = counts[:, ::-1] if rule == rules.OUT_OF_RANGE else counts
            return fit_baseline(windows, counts, np.array([effect.expected, 1 - effect.expected]), False)

        return comparison.fit_once((rule == rules.OUT_OF_RANGE, bounds), fit_share)

    def measure_variation(self, rule: AlertRule, effect: Effect, baseline: Baseline | None) -> Variation:
        """Return the larger of the share's own variation and of the rule's effect on any value."""
        sign = -1 if effect.share < effect.expected else 1
        is_fault = effect.share >= POLICY.share_ratio * effect.expected
        if rule in (rules.CATEGORY_SHARE, rules.REPEATED_VALUE):
            is_fault = not effect.expected
        if baseline and baseline.history.source == "parts" and is_fault:
            # The parts are those of the window itself, so a fault would set its own threshold.
            return Variation()
        own = measure_variation(baseline, sign, self.comparison.score.production_rows)
        if not baseline or not rule.measure_history:
            return own
        if effect.expected and (whole := self.comparison.baseline) and not whole.excess_variation:
            # The largest rise among a steady feature's values is sampling error, which has its own bound.
            return own
        is_novel = not effect.expected
        level = self.comparison.fit_once(
            (rule.kind, is_novel), partial(self._compute_general_level, rule, is_novel)
        )
        return own if own.level >= level else Variation(level, own.is_known)

    def _is_suppressed(self, rule: AlertRule, effect: Effect, baseline: Baseline | None) -> bool:
        """Return whether the calendar explains half of an effect.

        A cycle counts even in windows that alerted, since the reference must have its share of it.
        """
        comparison, matched = self.comparison, [(baseline, YEARLY_SUPPRESSORS)]
        if comparison.series.monitor.history_buckets and not effect.is_total:
            history = comparison.series.samples.get_history(comparison.window, comparison.span)
            matched.append((self.fit_baseline(rule, effect, history), [match_cycle]))
        counts = np.array([effect.share, 1 - effect.share])
        return any(
            find_best_match(comparison.create_candidate(each, counts), suppressors).distance < effect.size / 2
            for each, suppressors in matched
            if each
        )

    def _compute_general_level(self, rule: AlertRule, is_novel: bool) -> float:
        """Return the level among all values, or with `is_novel` among those that the neighbours lack."""
        assert rule.measure_history
        history = self.comparison.history
        shares, neighbour_shares = self.comparison.series.values.compare_common_values(history)
        shares = shares * (neighbour_shares == 0) if is_novel else shares
        return float(history.compute_level(rule.measure_history(shares, neighbour_shares)))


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
