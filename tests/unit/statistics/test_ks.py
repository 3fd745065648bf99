"""The ECDF bounds and the p-value, against scipy."""

import numpy as np
import pytest
from scipy import stats

from driftline.statistics.cells import AlignedCells, CellSummary
from driftline.statistics.ecdf import EcdfComparison
from driftline.statistics.p_values import compute_ks_p_value


def summarise(values, cell_width):
    cells, indexes, counts = np.unique(
        np.floor(values / cell_width).astype(int), return_inverse=True, return_counts=True
    )
    groups = [values[indexes == index] for index in range(len(cells))]
    return CellSummary(
        np.zeros_like(cells), cells, np.array([*map(min, groups)]), np.array([*map(max, groups)]), counts
    )


@pytest.mark.parametrize("seed", range(30))
def test_d_is_at_a_cells_edge_or_in_an_open_cell(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.normal(rng.uniform(0, 0.3), 1, rng.integers(5, 400)).round(rng.integers(4)) for _ in range(2))
    width = rng.choice([0.001, 0.1, 1])
    cells = AlignedCells(summarise(a, width), summarise(b, width))
    bound = EcdfComparison(cells).bound_gap(0, 0)
    opened = np.concatenate([a, b])
    opened = opened[np.isin(np.floor(opened / width), cells.cells[bound.open_indexes])]
    gaps = [abs((a <= value).sum() * len(b) - (b <= value).sum() * len(a)) for value in opened]
    widest_gap = max([abs(bound.widest_gap), *gaps])
    assert widest_gap / len(a) / len(b) == pytest.approx(stats.ks_2samp(a, b).statistic, abs=1e-12)
    assert bound.wasserstein_distance == pytest.approx(stats.wasserstein_distance(a, b), abs=width)


@pytest.mark.parametrize("sizes", [(7, 5), (900, 400), (10_000, 10_001), (60_000, 300), (80_000, 50_000)])
@pytest.mark.parametrize("shift", [0, 0.03, 0.2])
def test_the_p_value_matches_scipy(sizes, shift):
    rng = np.random.default_rng(1)
    (n, m), test = sizes, stats.ks_2samp(rng.normal(size=sizes[0]), rng.normal(shift, size=sizes[1]))
    assert compute_ks_p_value(round(test.statistic * n * m), n, m) == pytest.approx(
        test.pvalue, rel=1e-6, abs=1e-250
    )
