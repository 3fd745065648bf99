"""How large an effect must be to alert: beyond chance, beyond ordinary variation, and above a floor."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from driftline.alerts.effects import Effect
from driftline.alerts.rules import CRITICAL_SHARE, AlertRule
from driftline.findings.checks import Check, CheckName, Reason
from driftline.statistics.arrays import Floats
from driftline.statistics.significance import ALPHA, measure_significance

THRESHOLD_FACTOR, THRESHOLD_QUANTILE = 1.5, 0.95
# A distance's floor is this many times the feature's variation beyond noise, within the rule's two floors.
FLOOR_FACTOR = 5
# A share's floor is this many times its ordinary variation, within the rule's two floors.
SHARE_FLOOR_FACTOR = 3
# An alert of the preceding window stays while its effect exceeds this fraction of the threshold.
HOLD_FRACTION = 0.7
# In a sample under `min_rows`, only an effect above this alerts.
GROSS_EFFECT = 0.5
# Bisection finds a detectable effect to within 1%, between this and 1.
MIN_DETECTABLE_EFFECT, BISECTION_STEPS = 1e-6, 11


def compute_alert_threshold(ordinary_values: Floats, test_count: int) -> float:
    """Return 1.5 times the 95th percentile, scaled for `test_count` as a maximum would grow."""
    if not len(ordinary_values):
        return 0
    widening = math.sqrt(math.log(max(test_count, 10) / ALPHA) / math.log(10 / ALPHA))
    return THRESHOLD_FACTOR * widening * float(np.quantile(ordinary_values, THRESHOLD_QUANTILE))


def list_share_changes(effect: Effect, ordinary_shares: Floats) -> Floats:
    """Return how far a share has moved in ordinary windows, in the direction of `effect`."""
    return np.sign(effect.share - effect.expected) * (ordinary_shares - effect.expected)


@dataclass(frozen=True)
class Thresholds:
    """The terms on which one column is tested in one window."""

    test_count: int
    # The floors that the user has set, by kind.
    min_effects: Mapping[str, float]
    # The kinds that alerted in the preceding window.
    open_kinds: frozenset[str]
    # Whether each rule takes its floor for volatile features.
    is_volatile: bool = False
    # Whether a side has fewer than `min_rows` rows or values.
    is_small_sample: bool = False

    def get_floors(self, rule: AlertRule) -> tuple[float, float]:
        """Return the rule's floors for a steady feature and for a volatile one."""
        floor = self.min_effects.get(rule.kind, rule.floors[1] if self.is_volatile else None)
        low, high = rule.floors if floor is None else (floor, floor)
        return (max(low, GROSS_EFFECT), max(high, GROSS_EFFECT)) if self.is_small_sample else (low, high)

    def get_fraction(self, rule: AlertRule) -> float:
        """Return the fraction of its threshold that the rule's effect must exceed."""
        return HOLD_FRACTION if rule.kind in self.open_kinds else 1

    def is_share_alert(
        self,
        rule: AlertRule,
        effect: Effect,
        n: float,
        m: float,
        list_ordinary_sizes: Callable[[], Floats | None],
    ) -> bool:
        """Test a share of `m` rows against one of `n`. Ordinary sizes are fetched only if they can matter."""
        return self._exceeds_chance(rule, effect, n, m) and self._exceeds_variation(
            rule, effect, self._summarize_sizes(list_ordinary_sizes())
        )

    def find_detectable_rise(
        self, rule: AlertRule, expected: float, n: float, m: float, ordinary_sizes: Floats | None
    ) -> float | None:
        """Return the smallest rise from the share `expected` that would open an alert, if there is one."""
        unheld, ordinary = replace(self, open_kinds=frozenset()), self._summarize_sizes(ordinary_sizes)

        def is_alert(rise: float) -> bool:
            effect = Effect(min(expected + rise, 1), expected)
            return unheld._exceeds_variation(rule, effect, ordinary) and unheld._exceeds_chance(
                rule, effect, n, m
            )

        low, high = MIN_DETECTABLE_EFFECT, 1 - expected
        if not is_alert(high):
            return None
        for _ in range(BISECTION_STEPS):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if is_alert(middle) else (middle, high)
        return high

    def create_check(
        self, name: CheckName, feature: str, detectable_effect: float | None, has_baseline: bool
    ) -> Check:
        """Return the record of a check, which could not have failed if `detectable_effect` is None."""
        if detectable_effect is None:
            is_variable = has_baseline and not self.is_small_sample
            reason = Reason.BASELINE_TOO_VARIABLE if is_variable else Reason.TOO_FEW_ROWS
            return Check(name, feature, reason=reason)
        return Check(name, feature, detectable_effect, Reason.SMALL_SAMPLE if self.is_small_sample else None)

    def _summarize_sizes(self, ordinary_sizes: Floats | None) -> float | None:
        return None if ordinary_sizes is None else compute_alert_threshold(ordinary_sizes, self.test_count)

    def _get_share_floors(self, rule: AlertRule, effect: Effect) -> tuple[float, float]:
        low, high = self.get_floors(rule)
        if rule.kind in self.min_effects:
            return low, high
        rarer_share = min(effect.expected, 1 - effect.expected, CRITICAL_SHARE)
        return max(low, rule.min_relative_change * rarer_share), high

    def _exceeds_chance(self, rule: AlertRule, effect: Effect, n: float, m: float) -> bool:
        # In a small sample, a lower bar would hold an alert by chance.
        fraction = 1 if self.is_small_sample else self.get_fraction(rule)
        test_count = self.test_count * effect.search_count
        return (
            effect.size > fraction * self._get_share_floors(rule, effect)[0]
            and measure_significance(effect.expected, n, effect.share, m, test_count) > fraction
        )

    def _exceeds_variation(self, rule: AlertRule, effect: Effect, ordinary: float | None) -> bool:
        (low, high), fraction = self._get_share_floors(rule, effect), self.get_fraction(rule)
        if ordinary is None:
            return not rule.needs_baseline and effect.size > fraction * max(
                math.sqrt(low * high), min(effect.relative_floor, high)
            )
        return effect.size > fraction * max(
            ordinary, min(ordinary * SHARE_FLOOR_FACTOR / THRESHOLD_FACTOR, high)
        )
