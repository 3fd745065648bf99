"""Summarises a side as counts per cell.

A numeric feature's cells are narrow ranges, whose counts, lows and highs are its ECDF. Each category of a
categorical feature is a cell. Missing values have no cell, and unreadable ones the category 'unreadable'.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from driftline.engines.base import Engine
from driftline.planning.plan import Feature, Monitor, Side
from driftline.sql.grid import render_cell_index, render_is_in_ranges
from driftline.sql.parts import Parts, batch_features, select_parts
from driftline.sql.scans import Scan, ScanTable
from driftline.sql.values import ColumnValues

CELL_COLUMNS = {
    "column_index": "bigint",
    "segment_id": "bigint",
    "bucket": "bigint",
    "cell": "bigint",
    "category": "text",
    "low": "double",
    "high": "double",
    "row_count": "bigint",
    # The rows outside the reference's range.
    "outside_count": "bigint",
}

# The lowest and the highest value of the reference, by feature id.
type ValueRanges = Mapping[int, tuple[float, float]]


class CellCounter:
    """Where a feature's values repeat, it is faster to count them first, and find each one's cell once."""

    def __init__(self, engine: Engine, monitor: Monitor, side: Side, reference_ranges: ValueRanges) -> None:
        self.engine, self.monitor, self.side, self.ranges = engine, monitor, side, reference_ranges
        self.no_text, self.no_number = (
            engine.dialect.render_cast("null", each) for each in ("text", "double")
        )
        # Discrete features of one type share a column for their raw values.
        raw_types = dict.fromkeys(
            each.get_raw_type(side) for each in monitor.features if side.get_source(each.column)
        )
        self.raw_names = {raw_type: f"raw_{index}" for index, raw_type in enumerate(raw_types)}

    def list_scans(self, features: Sequence[Feature]) -> Iterator[Scan]:
        """Yield the scans of those of `features` that the side has."""
        dialect = self.engine.dialect
        present = [each for each in features if self.side.get_source(each.column)]
        for batch in batch_features(dialect, self.monitor, [self.side], present):
            terms = [(feature, self._list_terms(feature)) for feature in batch]
            yield Scan.for_features(
                select_parts(dialect, self.monitor, self.side, terms, self._select_cells), batch
            )

    def _list_terms(self, feature: Feature) -> dict[str, str]:
        if feature.is_discrete:
            return {self._get_raw_name(feature): f"c{feature.column.index}"}
        category = self._render_category(feature)
        return {"value": self._render_value(feature)} | ({"category": category} if category else {})

    def _get_raw_name(self, feature: Feature) -> str:
        return self.raw_names[feature.get_raw_type(self.side)]

    def _render_value(self, feature: Feature) -> str:
        values = ColumnValues(self.engine.dialect, feature.column, self.side)
        return (
            values.render_number(keeps_nan=True)
            if feature.type.is_ordered
            else values.render_code(self.side.is_production)
        )

    def _render_category(self, feature: Feature) -> str | None:
        values = ColumnValues(self.engine.dialect, feature.column, self.side)
        if not feature.has_categories(self.side):
            return None
        return values.render_unreadable_mark() if feature.type.is_ordered else values.render_category()

    def _render_cell(self, feature: Feature) -> str:
        """Return the cell that follows from the columns `value` and `category`."""
        if feature.type.is_ordered:
            return render_cell_index(self.engine, feature)
        return f"case when category is not null then {self.engine.dialect.render_hash(['category'])} end"

    def _render_is_outside(self, feature: Feature) -> str | None:
        if not feature.type.is_ordered or feature.feature_id not in self.ranges:
            return None
        return f"not {render_is_in_ranges(self.engine, feature, 'value', [self.ranges[feature.feature_id]])}"

    def _select_cells(self, parts: Parts) -> str:
        counted = self._select_counted(parts)
        if any(feature.is_discrete for feature in parts.features):
            counted = self._select_regrouped(parts, counted)
        # A masked column's text never leaves the scan.
        label = parts.choose_by_feature(
            lambda each: self.no_text if each.is_masked and not each.type.is_ordered else None, "category"
        )
        # NaN has no cell, so it is missing.
        return f"""select {parts.render_keys()}, cell, {label},
                case when cell is not null then low end, case when cell is not null then high end,
                row_count, case when cell is null then 0 else outside_count end
            from ({counted}) as cells"""

    def _select_counted(self, parts: Parts) -> str:
        """Group the continuous features' rows by cell, and the discrete ones' by raw value."""
        continuous = [feature for feature in parts.features if not feature.is_discrete]
        keys = [
            *parts.varying_keys,
            *dict.fromkeys(self._get_raw_name(each) for each in parts.features if each.is_discrete),
        ]
        if not continuous:
            return f"""select {", ".join(keys)}, cast(null as bigint) as cell, {self.no_text} as category,
                    {self.no_number} as low, {self.no_number} as high,
                    count(*) as row_count, 0 as outside_count
                from ({parts.select}) as parts
                group by {", ".join(keys)}"""
        has_categories = any(feature.has_categories(self.side) for feature in continuous)
        keys += ["cell", "category"] if has_categories else ["cell"]
        cell = parts.choose_by_feature(lambda each: None if each.is_discrete else self._render_cell(each))
        is_outside = parts.choose_by_feature(
            lambda each: None if each.is_discrete else self._render_is_outside(each), "false"
        )
        return f"""select {", ".join(keys)}{"" if has_categories else f", {self.no_text} as category"},
                min(value) as low, max(value) as high, count(*) as row_count,
                {f"count(case when {is_outside} then 1 end)" if self.ranges else 0} as outside_count
            from (select *, {cell} as cell from ({parts.select}) as parts) as located
            group by {", ".join(keys)}"""

    def _select_regrouped(self, parts: Parts, counted: str) -> str:
        """Read the discrete features' counted values, and group them by cell."""

        def choose_for_discrete(render: Callable[[Feature], str | None], default: str) -> str:
            return parts.choose_by_feature(lambda each: render(each) if each.is_discrete else None, default)

        raw_values = (
            f"{self._get_raw_name(each)} as c{each.column.index}"
            for each in parts.features
            if each.is_discrete
        )
        keys = "".join(f"{name}, " for name in parts.varying_keys)
        totals = "low, high, row_count, outside_count"
        return f"""select {keys}cell, category,
                min(coalesce(low, value)) as low, max(coalesce(high, value)) as high,
                sum(row_count) as row_count,
                sum(case when {choose_for_discrete(self._render_is_outside, "false")}
                    then row_count else outside_count end) as outside_count
            from (
                select {keys}{totals}, value, category,
                    {choose_for_discrete(self._render_cell, "cell")} as cell
                from (
                    select {keys}{totals}, cell,
                        {choose_for_discrete(self._render_value, self.no_number)} as value,
                        {choose_for_discrete(self._render_category, "category")} as category
                    from (select *, {", ".join(raw_values)} from ({counted}) as counted) as raw_values
                ) as read_values
            ) as located
            group by {keys}cell, category"""


def _list_reference_scans(engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    counter = CellCounter(engine, monitor, monitor.reference, {})
    # The cache keeps no scan that has a personal feature.
    for is_personal in False, True:
        yield from counter.list_scans([each for each in monitor.features if each.is_personal == is_personal])


def _list_production_scans(ranges: ValueRanges, engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    return CellCounter(engine, monitor, monitor.recent_production, ranges).list_scans(monitor.features)


REFERENCE_CELLS = ScanTable("int_drift__reference_cells", CELL_COLUMNS, _list_reference_scans, is_cached=True)


def define_production_cells(reference_ranges: ValueRanges) -> ScanTable[Monitor]:
    """Return the table of production's cells in each time bucket."""
    return ScanTable(
        "int_drift__production_cells", CELL_COLUMNS, partial(_list_production_scans, reference_ranges)
    )
