"""Makes D exact: walks in order through the values of the few cells that could hide a wider ECDF gap.

Those values grow with the window, so they never leave the engine. statistics/ecdf.py defines a gap.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from driftline.engines.base import Engine
from driftline.planning.plan import Feature, Monitor, Side
from driftline.sql.grid import render_cell_index, render_is_in_ranges
from driftline.sql.parts import Parts, batch_features, select_parts
from driftline.sql.scans import Scan, ScanTable
from driftline.sql.values import ColumnValues
from driftline.statistics.ecdf import MAX_EXACT_INTEGER

# A scan filters a feature by this many ranges before it computes any cell.
MAX_RANGE_COUNT = 4
CELL_KEY = "column_index, segment_id, cell"
# `remainder` orders the large integers that round to one double.
VALUE_ORDER = "order by value, remainder"
REFERENCE_COUNT = (
    f"sum(case when is_production then 0 else row_count end) over (partition by {CELL_KEY} {VALUE_ORDER}"
)
# A gap is widest at a production value or just below one, so the reference is ranked once for all windows.
FIXED_STEPS = f"""select column_index, segment_id, window_id,
        gap_below + reference_through * m - sum(row_count * n) over (
            partition by {CELL_KEY}, window_id {VALUE_ORDER} rows unbounded preceding) as gap,
        row_count * n - ties * m as last_fall
    from gaps
    inner join (
        select *, {REFERENCE_COUNT}) as reference_through,
            {REFERENCE_COUNT} range between current row and current row) as ties
        from cell_values
    ) as ranked using ({CELL_KEY})
    where is_production and bucket between first_bucket and window_id"""
# A rolling baseline is production's earlier buckets, so both sides are walked for each window.
ROLLING_STEPS = f"""select column_index, segment_id, window_id,
        gap_below + sum(case when bucket < first_bucket then row_count * m else - row_count * n end) over (
            partition by {CELL_KEY}, window_id {VALUE_ORDER}) as gap,
        0 as last_fall
    from gaps
    inner join cell_values using ({CELL_KEY})
    where bucket between first_read_bucket and window_id"""


@dataclass(frozen=True)
class OpenCell:
    """A cell to walk through for one window, with n reference values and m production values in all."""

    column_index: int
    segment_id: int
    cell: int
    window_id: int
    first_bucket: int
    # The first bucket of the window's rolling baseline, or else of the window.
    first_read_bucket: int
    n: int
    m: int
    gap_below: int
    low: float
    high: float


# By feature id.
type OpenCells = Mapping[int, Sequence[OpenCell]]


def cover_cells(cells: Sequence[OpenCell]) -> list[tuple[float, float]]:
    """Return at most MAX_RANGE_COUNT ranges that hold all values of `cells`, and few other cells."""
    ordered = sorted(cells, key=lambda each: each.cell)
    steps = np.diff([each.cell for each in ordered])
    cuts = sorted(int(index) + 1 for index in np.argsort(steps)[1 - MAX_RANGE_COUNT :] if steps[index] > 1)
    groups = (ordered[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True))
    return [(min(each.low for each in group), max(each.high for each in group)) for group in groups]


def _select_located_values(
    engine: Engine, monitor: Monitor, side: Side, features: Sequence[Feature], open_cells: OpenCells
) -> str:
    """Return a side's values near the open cells, each with its cell."""
    dialect, terms, prefilters = engine.dialect, [], []
    ranges = {feature.feature_id: cover_cells(open_cells[feature.feature_id]) for feature in features}
    for feature in features:
        number = ColumnValues(dialect, feature.column, side).render_number(keeps_nan=True)
        remainder = "0"
        if feature.column.is_integer and np.abs(ranges[feature.feature_id]).max() >= MAX_EXACT_INTEGER:
            remainder = f"cast(c{feature.column.index} as decimal(38, 0)) - cast({number} as decimal(38, 0))"
        terms.append((feature, {"value": number, "remainder": dialect.render_cast(remainder, "double")}))
        prefilters.append(render_is_in_ranges(engine, feature, number, ranges[feature.feature_id]))

    def locate_values(parts: Parts) -> str:
        is_near = parts.choose_by_feature(
            lambda each: render_is_in_ranges(engine, each, "value", ranges[each.feature_id])
        )
        return f"""select {side.is_production} as is_production, {parts.render_keys()}, value, remainder,
                cast({parts.choose_by_feature(partial(render_cell_index, engine))} as bigint) as cell
            from ({parts.select}) as parts
            where {is_near}"""

    select = select_parts(dialect, monitor, side, terms, locate_values, " or ".join(prefilters))
    return f"select * from ({select}) as {side.name}_values"


def _list_scans(open_cells: OpenCells, engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    dialect, opened = engine.dialect, [each for each in monitor.features if open_cells.get(each.feature_id)]
    for features in batch_features(dialect, monitor, monitor.sides, opened):
        cells = [cell for feature in features for cell in open_cells[feature.feature_id]]
        names = (field.name for field in fields(OpenCell) if field.type is int)
        gaps = dialect.select_numbers(
            {name: ("bigint", [getattr(each, name) for each in cells]) for name in names}
        )
        sides = (
            _select_located_values(engine, monitor, side, features, open_cells) for side in monitor.sides
        )
        yield Scan(
            f"""with gaps as ({engine.hide_sql(gaps)}),
            open_cells as (
                select {CELL_KEY}, min(first_read_bucket) as lowest_bucket, max(window_id) as highest_bucket
                from gaps group by {CELL_KEY}
            ),
            cell_values as (
                select {dialect.get_broadcast_hint("open_cells")}
                    is_production, {CELL_KEY}, bucket, value, remainder, count(*) as row_count
                from ({" union all ".join(sides)}) as located
                inner join open_cells using ({CELL_KEY})
                where not is_production or bucket between lowest_bucket and highest_bucket
                group by is_production, {CELL_KEY}, bucket, value, remainder
            )
            select column_index, segment_id, window_id, greatest(max(gap + last_fall), -min(gap))
            from ({ROLLING_STEPS if monitor.is_rolling else FIXED_STEPS}) as steps
            group by column_index, segment_id, window_id"""
        )


def define_inner_gaps(open_cells: OpenCells) -> ScanTable[Monitor]:
    """Return the table of the widest gap inside the open cells of each feature, segment and window."""
    column_types = dict.fromkeys(["column_index", "segment_id", "window_id", "gap"], "bigint")
    return ScanTable("inner_gaps", column_types, partial(_list_scans, open_cells))
