"""How large an effect must be to alert: beyond chance, beyond ordinary variation, and above a floor."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from driftline.alerts.effects import Effect
from driftline.alerts.rules import CRITICAL_SHARE, AlertRule
from driftline.statistics.arrays import Floats
from driftline.statistics.significance import ALPHA, measure_significance

THRESHOLD_FACTOR, THRESHOLD_QUANTILE = 1.5, 0.95
# A distance's floor is this many times the feature's variation beyond noise, within the rule's two floors.
FLOOR_FACTOR = 5
# A share's floor is this many times its ordinary variation, within the rule's two floors.
SHARE_FLOOR_FACTOR = 3
# An alert of the preceding window stays while its effect exceeds this fraction of the threshold.
HOLD_FRACTION = 0.7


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

    def get_floors(self, rule: AlertRule) -> tuple[float, float]:
        """Return the rule's floors for a steady feature and for a volatile one."""
        floor = self.min_effects.get(rule.kind, rule.floors[1] if self.is_volatile else None)
        return rule.floors if floor is None else (floor, floor)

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
        (low, high), fraction = self.get_floors(rule), self.get_fraction(rule)
        if rule.kind not in self.min_effects:
            low = max(
                low, rule.min_relative_change * min(effect.expected, 1 - effect.expected, CRITICAL_SHARE)
            )
        test_count = self.test_count * effect.search_count
        if (
            effect.size <= fraction * low
            or measure_significance(effect.expected, n, effect.share, m, test_count) <= fraction
        ):
            return False
        if (sizes := list_ordinary_sizes()) is None:
            return not rule.needs_baseline and effect.size > fraction * max(
                math.sqrt(low * high), min(effect.relative_floor, high)
            )
        ordinary = compute_alert_threshold(sizes, self.test_count)
        return effect.size > fraction * max(
            ordinary, min(ordinary * SHARE_FLOOR_FACTOR / THRESHOLD_FACTOR, high)
        )
