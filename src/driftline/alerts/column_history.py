"""Counts one feature's sampled values in the windows of a history."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from driftline.alerts.history import History
from driftline.alerts.samples import MonitorSamples
from driftline.statistics.arrays import Floats

# The commonest values of each window, among which spikes and new values are sought.
MAX_COMMON_VALUES = 32


@dataclass(frozen=True)
class WindowValues:
    """A window's sorted values, without the missing ones."""

    values: Floats
    missing_count: int

    @cached_property
    def common_values(self) -> tuple[Floats, Floats]:
        """The commonest values, and their counts."""
        values, counts = np.unique(self.values, return_counts=True)
        indexes = np.argsort(-counts, kind="stable")[:MAX_COMMON_VALUES]
        return values[indexes], counts[indexes].astype(np.float64)


class ColumnHistory:
    """One column in one segment. A window is sorted once, however many histories have it."""

    def __init__(self, samples: MonitorSamples, column_index: int, segment_id: int) -> None:
        self.samples, self.column_index, self.segment_id = samples, column_index, segment_id
        self._windows: dict[tuple[float, float], WindowValues] = {}
        self.list_windows = lru_cache(2)(self._list_windows)

    def count_ranges(self, history: History, lows: Floats, highs: Floats) -> Floats:
        """Return each window's number of values in each closed range, and then of its other values."""
        windows, bounds = self.list_windows(history), np.append(np.nextafter(lows, -np.inf), highs)
        ranks = np.array([each.values.searchsorted(bounds, "right") for each in windows], np.float64)
        below, through = np.hsplit(ranks.reshape(len(windows), len(bounds)), 2)
        counts = through - below * (lows > -np.inf)
        return np.column_stack([counts, [len(each.values) for each in windows] - counts.sum(axis=1)])

    def count_missing(self, history: History) -> Floats:
        """Return each window's number of missing values, and of its other rows."""
        counts = [(each.missing_count, len(each.values)) for each in self.list_windows(history)]
        return np.array(counts, np.float64).reshape(-1, 2)

    def compare_common_values(self, history: History) -> tuple[Floats, Floats]:
        """Return the shares of each scored window's commonest values: in it, and in its neighbours."""
        windows, indexes = self.list_windows(history), history.scored_indexes
        values, counts = np.zeros((2, len(indexes), MAX_COMMON_VALUES))
        for row, index in enumerate(indexes):
            own_values, own_counts = windows[index].common_values
            values[row, : len(own_values)], counts[row, : len(own_values)] = own_values, own_counts
        sizes = np.array([len(each.values) for each in windows])
        neighbour_counts = np.zeros(values.shape)
        for window, rows in zip(windows, history.neighbour_mask.T, strict=True):
            left, right = (window.values.searchsorted(values[rows], side) for side in ("left", "right"))
            neighbour_counts[rows] += right - left
        with np.errstate(invalid="ignore"):
            return counts / sizes[indexes, None], neighbour_counts / (history.neighbour_mask @ sizes)[:, None]

    def _list_windows(self, history: History) -> list[WindowValues]:
        for start in history.starts.tolist():
            if (start, history.length) not in self._windows:
                rows = self.samples.locate_window(history, start, self.segment_id)
                values = np.sort(self.samples.get_sample(history).values[rows, self.column_index])
                count = int(values.searchsorted(np.nan))
                self._windows[start, history.length] = WindowValues(values[:count], len(values) - count)
        return [self._windows[start, history.length] for start in history.starts.tolist()]
