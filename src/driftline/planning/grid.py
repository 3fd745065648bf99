"""Lays out a numeric feature's cells from a sample. A poor layout costs time, and never changes D."""

import math
from dataclasses import dataclass

import numpy as np

from driftline.statistics.arrays import Floats

MAX_SAMPLE_SIZE = 25_000
# Squares of larger values overflow.
MAX_MAGNITUDE = 1e150
# At the maximum, the cell of any double still fits a 4-byte integer.
MIN_RESOLUTION, MAX_RESOLUTION = 2048, 500_000
# This many distinct sampled values in one cell make a cluster.
CLUSTER_VALUE_COUNT = 25
# Cutting clusters slows every row down. That pays from this many rows, or a share that blurs the deciles.
MIN_CLUSTERED_ROWS, MIN_CLUSTER_SHARE = 10_000, 0.1
# Bounds the length of the SQL.
MAX_SLOTS = 4096


@dataclass(frozen=True)
class Clusters:
    """Tight clusters of values, in order, each of which is cut evenly from its low to its high.

    Coarse cells from `first_cell` on are grouped into slots, and `indexes` has the cluster of each slot.
    """

    lows: list[float]
    highs: list[float]
    cuts: list[int]
    cuts_below: list[int]
    first_cell: int
    cells_per_slot: int
    indexes: list[int]


@dataclass(frozen=True)
class Grid:
    """The terms of the formula in sql/grid.py."""

    centre: float
    scale: float
    resolution: int
    clusters: Clusters | None
    is_discrete: bool


def plan_grid(values: Floats, row_count: int) -> Grid:
    """Return the grid for a sample of non-missing `values` from `row_count` rows."""
    values = values[np.abs(values) < MAX_MAGNITUDE][:MAX_SAMPLE_SIZE]
    centre, scale = _choose_centre_and_scale(values)
    resolution = min(max(MIN_RESOLUTION, round(2.5 * math.sqrt(row_count))), MAX_RESOLUTION)
    distinct = np.unique(values)
    offsets = distinct - centre
    coarse_cells = np.sign(offsets) * resolution * (np.log(scale + np.abs(offsets)) - math.log(scale))
    min_size = len(values) * min(MIN_CLUSTER_SHARE, MIN_CLUSTERED_ROWS / row_count)
    clusters = _find_clusters(distinct, coarse_cells, min_size, 4 * resolution / max(len(values), 1))
    return Grid(centre, scale, resolution, clusters, is_discrete=len(distinct) < len(values) / 10)


def _choose_centre_and_scale(values: Floats) -> tuple[float, float]:
    centre, scale = 0.0, 1e-9
    if (magnitudes := np.abs(values[values != 0])).size:
        first_percentile, lower_quartile, upper_quartile = np.quantile(magnitudes, [0.01, 0.25, 0.75])
        if upper_quartile > 100 * lower_quartile:
            scale = first_percentile
        else:
            centre = float(np.quantile(values, 0.5, method="lower"))
            offsets = np.abs(values[values != centre] - centre)
            scale = min(np.median(offsets), values.std()) if offsets.size else abs(centre) * 1e-6
    return centre, max(float(scale), 1e-300)


def _find_clusters(
    distinct: Floats, coarse_cells: Floats, min_size: float, cuts_per_value: float
) -> Clusters | None:
    """Return the intervals in which values are much closer together than cells are wide."""
    count = CLUSTER_VALUE_COUNT
    starts = np.flatnonzero(coarse_cells[count:] - coarse_cells[:-count] < 1)
    if not len(starts):
        return None
    is_break = np.diff(starts) > count
    firsts, lasts = starts[np.append(True, is_break)], starts[np.append(is_break, True)] + count
    if (lasts - firsts).sum() < min_size:
        return None
    cuts = np.ceil((lasts - firsts) * cuts_per_value).astype(np.int64)
    cells = np.floor(coarse_cells[firsts]).astype(np.int64)
    cells_per_slot = max(int(np.diff(cells).min(initial=MAX_SLOTS)), int(np.ptp(cells)) // MAX_SLOTS + 1)
    slots = (cells - cells[0]) // cells_per_slot
    return Clusters(
        lows=distinct[firsts].tolist(),
        highs=distinct[lasts].tolist(),
        cuts=cuts.tolist(),
        cuts_below=(cuts.cumsum() - cuts).tolist(),
        first_cell=int(cells[0]),
        cells_per_slot=cells_per_slot,
        indexes=(slots.searchsorted(np.arange(slots[-1] + 1), "right") - 1).tolist(),
    )
