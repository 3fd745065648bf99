"""The ranges by which the scan for an exact D filters a feature."""

import numpy as np
import pytest

from driftline.sql.gaps import MAX_RANGE_COUNT, OpenCell, cover_cells


def make_cells(indexes):
    return [OpenCell(0, 0, 0, 0, 0, 1, 1, index, 0, index + 0.1, index + 0.9) for index in indexes]


def test_the_widest_holes_are_left_out():
    cells = make_cells([50, 1, 2, 4, 10, 30, 30])
    assert cover_cells(cells) == [(1.1, 4.9), (10.1, 10.9), (30.1, 30.9), (50.1, 50.9)]


@pytest.mark.parametrize("count", [1, 2, 5, 200])
def test_every_open_cell_is_covered(count):
    cells = make_cells(np.random.default_rng(count).integers(-100, 100, count).tolist())
    ranges = cover_cells(cells)
    assert len(ranges) <= MAX_RANGE_COUNT
    assert all(any(low <= cell.low and cell.high <= high for low, high in ranges) for cell in cells)
