"""Compare measurements with a target: met, missed, or undecided after a timeout or a failure."""

import math
from dataclasses import dataclass
from typing import Literal

from results import Result, Results

UNITS = {"seconds": " s", "gigabytes": " GB", "passes": "", "round_trips": ""}
METRIC_NAMES = {
    "seconds": "Time",
    "gigabytes": "Memory",
    "passes": "Passes over the reference",
    "round_trips": "Round trips",
}


def get_bounds(result: Result, metric: str) -> tuple[float, float]:
    """Return the lower and upper bounds of the median of `metric`. A timeout has no upper bound."""
    value = result.median(metric)
    return value, value if result.outcome == "finished" else math.inf


@dataclass(frozen=True)
class Target:
    """A limit on `variant / other`, on `variant - other`, or on `variant` alone if `other` is None."""

    group: str
    variant: str
    other: str | None = None
    operator: Literal["/", "-"] = "/"
    metric: str = "seconds"
    at_least: float = -math.inf
    at_most: float = math.inf

    def compute_interval(self, results: list[Result]) -> tuple[float, float]:
        """Return the bounds of the limited quantity, given the results of `variant` and `other`."""
        low, high = get_bounds(results[0], self.metric)
        if self.other is None:
            return low, high
        other_low, other_high = get_bounds(results[1], self.metric)
        if self.operator == "/":
            return low / other_high, high / other_low
        return low - other_high, high - other_low

    def format_cells(self, all_results: Results) -> dict[str, str] | None:
        """Return a table row, or None if a variant has no result."""
        variants = [variant for variant in (self.variant, self.other) if variant]
        results = [
            all_results[self.group, variant] for variant in variants if (self.group, variant) in all_results
        ]
        if len(results) < len(variants):
            return None
        unit = "x" if self.other and self.operator == "/" else UNITS[self.metric]
        limits = {"at least": self.at_least, "at most": self.at_most}
        limit = "".join(f"{word} {value:g}{unit}" for word, value in limits.items() if math.isfinite(value))
        metric_name = METRIC_NAMES[self.metric]
        row = {
            "Case": self.group,
            "Figure": f"{metric_name}: " + f" {self.operator} ".join(variants),
            "Target": limit,
        }
        if any(result.outcome == "failed" for result in results):
            return row | {"Measured": "a run failed", "Verdict": "undecided"}

        low, high = self.compute_interval(results)
        if low == high:
            measured = f"{low:.2f}{unit}"
        elif math.isfinite(high):
            measured = f"under {high:.2f}{unit}"
        else:
            measured = (
                f"over {low:.2f}{unit}" if not self.other or results[1].outcome == "finished" else "unknown"
            )
        if len({result.batch for result in results}) > 1:
            measured += " (not side by side)"
        return row | {"Measured": measured, "Verdict": self.get_verdict(low, high) if limit else ""}

    def get_verdict(self, low: float, high: float) -> str:
        """Return whether a quantity between `low` and `high` meets the target."""
        if self.at_least <= low and high <= self.at_most:
            return "met"
        return "**missed**" if high < self.at_least or low > self.at_most else "undecided"
