"""A numeric feature's cells and ranges, as conditions on its values."""

import math
from collections.abc import Iterable

from driftline.engines.base import Engine
from driftline.engines.dialects import Dialect
from driftline.planning.grid import Clusters
from driftline.planning.plan import Feature
from driftline.sql.values import render_case

# Beyond the cell of any finite value. Engines group by a 4-byte integer faster than by a double.
INFINITE_CELL = 2_000_000_000


def render_cell_index(engine: Engine, feature: Feature) -> str:
    """Return the cell of `value`, or NULL for NaN. It never decreases, which is all that an exact D needs.

    Cells widen with the distance from the reference's centre, so any range fits, and none spans zero.
    """
    grid, render_double = feature.grid, engine.dialect.render_double
    assert grid
    offset, scale = f"value - {render_double(grid.centre)}", render_double(grid.scale)
    coarse_cell = f"sign({offset}) * ceil({grid.resolution} * (ln({scale} + abs({offset})) - ln({scale})))"
    cell = f"{coarse_cell} + sign(value)"
    if grid.clusters:
        cell += f" + {_render_cuts_below(engine.dialect, grid.clusters, coarse_cell)}"
    infinity = render_double(math.inf)
    branches = {
        f"abs(value) < {infinity}": f"cast({cell} as integer)",
        f"abs(value) = {infinity}": f"cast(sign(value) as integer) * {INFINITE_CELL}",
    }
    return _hide_if_personal(engine, feature, render_case(branches))


def render_is_in_ranges(
    engine: Engine, feature: Feature, value: str, ranges: Iterable[tuple[float, float]]
) -> str:
    """Return the condition that `value` is in one of some closed ranges."""
    render_double = engine.dialect.render_double
    conditions = (f"{value} between {render_double(low)} and {render_double(high)}" for low, high in ranges)
    return f"({_hide_if_personal(engine, feature, ' or '.join(conditions))})"


def _hide_if_personal(engine: Engine, feature: Feature, sql: str) -> str:
    return engine.hide_sql(sql) if feature.is_personal else sql


def _render_cuts_below(dialect: Dialect, clusters: Clusters, coarse_cell: str) -> str:
    """Return the number of extra cuts below `value`. A lookup by its coarse cell finds the cluster below."""
    slot = f"floor(({coarse_cell} - ({clusters.first_cell})) / {clusters.cells_per_slot})"
    index = dialect.render_element(
        clusters.indexes, f"least(greatest({slot}, 0), {len(clusters.indexes) - 1})"
    )
    low, high, cuts, cuts_below = (
        dialect.render_element(numbers, index)
        for numbers in (clusters.lows, clusters.highs, clusters.cuts, clusters.cuts_below)
    )
    return (
        f"{cuts_below} + floor((least(greatest(value, {low}), {high}) - {low}) / ({high} - {low}) * {cuts})"
    )
