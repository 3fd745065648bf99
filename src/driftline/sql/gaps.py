"""Makes D exact: walks in order through the values of the few cells that could hide a wider ECDF gap.

Those values grow with the window, so they never leave the engine. statistics/ecdf.py defines a gap.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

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
VALUE_KEY = "value, remainder"
# A gap is widest just below a production value or at one, so each stands before and after the reference's
# equal value. The reference is then counted once for all windows.
RANKED_STEPS = f"""select * from (
        select gap_id, {VALUE_KEY}, tie_order, step, sum(row_count) over (
            partition by cell_id order by {VALUE_KEY}, tie_order rows unbounded preceding) as reference_count
        from (
            select cell_id, {VALUE_KEY}, 0 as tie_order, row_count, null as gap_id, null as step
            from reference_values
            union all
            select cell_id, {VALUE_KEY}, tie_order, 0, gap_id, case when tie_order > 0 then step else 0 end
            from production_steps cross join (values (-1), (1)) as tie_orders (tie_order)
        ) as both_sides
    ) as ranked where gap_id is not null"""
# A rolling baseline is production's earlier buckets, so its steps have both sides.
ROLLING_STEPS = "select *, 0 as tie_order, 0 as reference_count from production_steps"


class OpenCell(NamedTuple):
    """A cell to walk through for one window, with n reference values and m production values in all."""

    column_index: int
    segment_id: int
    window_id: int
    first_bucket: int
    # The first bucket of the window's rolling baseline, or else of the window.
    first_read_bucket: int
    n: int
    m: int
    cell: int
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
        return f"""select {parts.render_keys()}, value, remainder,
                cast({parts.choose_by_feature(partial(render_cell_index, engine))} as bigint) as cell
            from ({parts.select}) as parts
            where {is_near}"""

    return select_parts(dialect, monitor, side, terms, locate_values, " or ".join(prefilters))


def _select_gaps(engine: Engine, cells: Sequence[OpenCell]) -> str:
    """Return the open cells, each with a `gap_id`. The windows of a cell share one of those as `cell_id`."""
    columns = dict(zip(OpenCell._fields, zip(*cells, strict=True), strict=True))
    del columns["low"], columns["high"]
    keys = [(each.column_index, each.segment_id, each.cell) for each in cells]
    last_ids = {key: gap_id for gap_id, key in enumerate(keys)}
    numbers = {"gap_id": range(len(cells)), "cell_id": [last_ids[key] for key in keys], **columns}
    select = engine.dialect.select_numbers({name: ("bigint", each) for name, each in numbers.items()})
    return engine.hide_sql(select)


def _list_scans(open_cells: OpenCells, engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    get_hint = engine.dialect.get_broadcast_hint
    opened = [each for each in monitor.features if open_cells.get(each.feature_id)]
    for features in batch_features(engine.dialect, monitor, monitor.sides, opened):
        cells = [cell for feature in features for cell in open_cells[feature.feature_id]]
        locate = partial(_select_located_values, engine, monitor, features=features, open_cells=open_cells)
        ctes = {
            "gaps": _select_gaps(engine, cells),
            "production_steps": f"""select {get_hint("gaps")} gap_id, cell_id, {VALUE_KEY},
                    cast(sum(case when bucket < first_bucket then m else -n end) as bigint) as step
                from ({locate(monitor.production)}) as located
                inner join gaps using ({CELL_KEY})
                where bucket between first_read_bucket and window_id
                group by gap_id, cell_id, {VALUE_KEY}""",
        }
        if not monitor.is_rolling:
            ctes["reference_values"] = f"""select {get_hint("cells")}
                    cell_id, {VALUE_KEY}, count(*) as row_count
                from ({locate(monitor.reference)}) as located
                inner join (select * from gaps where gap_id = cell_id) as cells using ({CELL_KEY})
                group by cell_id, {VALUE_KEY}"""
        yield Scan(
            f"""with {", ".join(f"{name} as ({select})" for name, select in ctes.items())}
            select column_index, segment_id, window_id, max(abs(gap_below + reference_count * m + step_sum))
            from (
                select gap_id, reference_count, sum(step) over (
                    partition by gap_id order by {VALUE_KEY}, tie_order rows unbounded preceding) as step_sum
                from ({ROLLING_STEPS if monitor.is_rolling else RANKED_STEPS}) as steps
            ) as walks
            inner join gaps using (gap_id)
            group by column_index, segment_id, window_id"""
        )


def define_inner_gaps(open_cells: OpenCells) -> ScanTable[Monitor]:
    """Return the table of the widest gap inside the open cells of each feature, segment and window."""
    column_types = dict.fromkeys(["column_index", "segment_id", "window_id", "gap"], "bigint")
    return ScanTable("inner_gaps", column_types, partial(_list_scans, open_cells))
