"""Estimates how many rows count as one, where rows that share a time or an entity resemble each other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from driftline.alerts.policy import POLICY
from driftline.config.columns import Role
from driftline.planning.plan import Feature, Monitor, Window
from driftline.planning.sampling import Sample
from driftline.statistics.arrays import Floats, Ints

MAX_ROWS = 10_000
# Smaller clusters, as of times that coincide by chance, hardly change a bound.
MIN_MEAN_SIZE = 1.2


@dataclass(frozen=True)
class Clusters:
    """The sampled rows of one side that share a key."""

    # Each pair of rows that are neighbours in a cluster.
    firsts: Ints
    seconds: Ints
    # The size of an average row's cluster, in the whole side.
    mean_size: float

    @classmethod
    def from_keys(cls, keys: Floats, row_count: int) -> Self:
        """Return the clusters of a uniform sample from `row_count` rows. A missing key joins none."""
        order = np.argsort(keys, kind="stable")
        is_same = keys[order[1:]] == keys[order[:-1]]
        sizes = np.diff(np.flatnonzero(np.concatenate([[True], ~is_same, [True]])))
        other_row_count = (sizes * (sizes - 1)).sum() / max(len(keys), 1)
        mean_size = 1 + other_row_count * max(row_count / max(len(keys), 1), 1)
        return cls(order[:-1][is_same], order[1:][is_same], float(mean_size))

    def measure_agreement(self, values: Floats, is_ordered: bool) -> float:
        """Return the correlation of rows within a cluster, from 0 to 1, less what chance can produce.

        It is Cohen's kappa, of categories or of the sides of the median.
        """
        is_present = ~np.isnan(values)
        if not len(self.firsts) or not is_present.any():
            return 0
        if is_ordered:
            median = np.sort(values[is_present])[is_present.sum() // 2]
            values = np.where(is_present, np.greater(values, median) * 2.0 + (values == median), np.nan)
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        expected = ((counts / len(values)) ** 2).sum()
        observed = (codes[self.firsts] == codes[self.seconds]).mean()
        error = np.sqrt(observed * (1 - observed) / len(self.firsts))
        return float(max(observed - 2 * error - expected, 0) / (1 - expected)) if expected < 1 else 0

    def compute_design_effect(self, agreement: float) -> float:
        """Return the number of rows that have the information of one independent row, by Kish's formula."""
        return 1 + agreement * (self.mean_size - 1)


class MonitorClusters:
    """The design effects of a monitor's features. Each side's clusters are found once."""

    def __init__(
        self, monitor: Monitor, read_reference: Callable[[], Sample], read_window: Callable[[Window], Sample]
    ) -> None:
        self.monitor, self._read_reference, self._read_window = monitor, read_reference, read_window
        self._get_side = cache(self._find_clusters)
        self._get_agreement = cache(self._measure_agreement)

    def estimate_design_effects(self, feature: Feature, window: Window) -> tuple[float, float]:
        """Return the number of rows that count as one, in the reference and in the window."""
        monitor, effects = self.monitor, np.ones(2)
        entity = monitor.get_column(Role.ENTITY)
        keys: list[int | None] = [None] if monitor.schedule.has_time else []
        for key in keys + ([entity.index] if entity else []):
            # A fault could make the window's rows agree, so the reference is preferred.
            source = window if key is None and not monitor.reference.time else None
            sides = self._get_side(source, key), self._get_side(window, key)
            if sides[1].mean_size >= MIN_MEAN_SIZE and (
                key is not None or sides[1].mean_size <= POLICY.max_event_rows
            ):
                agreement = self._get_agreement(source, key, feature.column.index, feature.type.is_ordered)
                effects = np.maximum(effects, [each.compute_design_effect(agreement) for each in sides])
        return float(effects[0]), float(effects[1])

    def _read_sample(self, window: Window | None) -> Sample:
        return (self._read_window(window) if window else self._read_reference())[:MAX_ROWS]

    def _find_clusters(self, window: Window | None, key_index: int | None) -> Clusters:
        """Return the clusters of a window or of the reference, by a column or else by time."""
        sample = self._read_sample(window)
        keys = sample.seconds if key_index is None else sample.values[:, key_index]
        return Clusters.from_keys(keys, window.production_rows if window else self.monitor.totals.row_count)

    def _measure_agreement(
        self, window: Window | None, key_index: int | None, column_index: int, is_ordered: bool
    ) -> float:
        values = self._read_sample(window).values[:, column_index]
        return self._get_side(window, key_index).measure_agreement(values, is_ordered)
