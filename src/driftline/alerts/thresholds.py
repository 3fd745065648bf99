"""Stage 3, threshold: an effect alerts above the largest of its floor, chance and its ordinary level."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from driftline.alerts.effects import Effect
from driftline.alerts.policy import POLICY
from driftline.alerts.rules import AlertRule
from driftline.findings.checks import Check, CheckName, Reason
from driftline.statistics.significance import ALPHA, measure_significance

# Bisection finds a detectable effect to within 1%, between this and 1.
MIN_DETECTABLE_EFFECT, BISECTION_STEPS = 1e-6, 11


def scale_level(level: float, test_count: int) -> float:
    """Return the threshold for an ordinary level. From ten tests on, it grows as their maximum would."""
    widening = math.sqrt(math.log(max(test_count, 10) / ALPHA) / math.log(10 / ALPHA))
    return POLICY.threshold_factor * widening * level


@dataclass(frozen=True)
class Variation:
    """An effect's ordinary level. Without enough whole windows of history, it is at best a lower bound."""

    level: float = 0
    is_known: bool = False
    # The part of the level that is not sampling error, which alone raises the floor.
    excess_fraction: float = 1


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
        gross = POLICY.gross_effect if self.is_small_sample else 0
        return max(low, gross), max(high, gross)

    def measure_chance_ratio(self, rule: AlertRule, effect: Effect, n: float, m: float) -> float:
        """Return an effect in `m` rows against `n`, as a multiple of what chance can produce.

        The result is 0 unless the effect exceeds both chance and its lowest threshold.
        """
        if not self.is_exceeded(rule, effect, self.compute_threshold(rule, effect, Variation(0, True))):
            return 0
        ratio = measure_significance(
            effect.expected, n, effect.share, m, self.test_count * effect.search_count
        )
        # In a small sample, a lower bar would hold an alert by chance.
        is_held = rule.kind in self.open_kinds and not self.is_small_sample
        return ratio if ratio > (POLICY.hold_fraction if is_held else 1) else 0

    def is_exceeded(self, rule: AlertRule, effect: Effect, threshold: float) -> bool:
        """Return whether an effect is past `threshold`, or past a fraction of it while its alert is open."""
        is_held = rule.kind in self.open_kinds and not self.is_small_sample
        return effect.size > threshold * (POLICY.hold_fraction if is_held else 1)

    def compute_threshold(self, rule: AlertRule, effect: Effect, variation: Variation) -> float:
        """Return the larger of a share's floor and of the threshold that follows from its variation."""
        low, high = self.get_floors(rule)
        if rule.kind not in self.min_effects:
            rarer_share = min(effect.expected, 1 - effect.expected, POLICY.critical_effect)
            low = max(low, rule.min_relative_change * rarer_share)
            if effect.is_class and not (self.is_volatile or self.is_small_sample):
                low, high = 0, 0 if variation.is_known else high
        if not variation.is_known:
            low = math.inf if rule.needs_history else max(math.sqrt(low * high), min(effect.doubling, high))
        ordinary = scale_level(variation.level, self.test_count)
        floor = ordinary * variation.excess_fraction * POLICY.share_floor_factor / POLICY.threshold_factor
        return max(low, ordinary, min(floor, high))

    def find_detectable_rise(
        self, rule: AlertRule, expected: float, n: float, m: float, variation: Variation
    ) -> float | None:
        """Return the smallest rise from the share `expected` that would open an alert, if there is one."""
        low = max(self.compute_threshold(rule, Effect(expected, expected), variation), MIN_DETECTABLE_EFFECT)
        high = 1 - expected

        def is_significant(rise: float) -> bool:
            return measure_significance(expected, n, min(expected + rise, 1), m, self.test_count) > 1

        if low >= high or not is_significant(high):
            return None
        if is_significant(low):
            return low
        for _ in range(BISECTION_STEPS):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if is_significant(middle) else (middle, high)
        return high

    def create_check(
        self, name: CheckName, feature: str, detectable_effect: float | None, has_history: bool
    ) -> Check:
        """Return the record of a check, which could not have failed if `detectable_effect` is None."""
        if detectable_effect is None:
            is_variable = has_history and not self.is_small_sample
            reason = Reason.BASELINE_TOO_VARIABLE if is_variable else Reason.TOO_FEW_ROWS
            return Check(name, feature, reason=reason)
        return Check(name, feature, detectable_effect, Reason.SMALL_SAMPLE if self.is_small_sample else None)
