"""Lists the segments of both sides."""

from collections.abc import Callable, Iterator
from functools import partial

from driftline.config.columns import Role
from driftline.engines.base import Engine
from driftline.planning.plan import Monitor
from driftline.sql.rows import SideRows
from driftline.sql.scans import Scan, ScanTable


def _list_scans(render_alias: Callable[[str], str], engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    for column in monitor.list_columns(Role.SEGMENT):
        selects = []
        for side in monitor.sides:
            rows = SideRows(engine.dialect, monitor, side)
            values = rows.get_values(column)
            label = values.render_category()
            label = render_alias(label) if monitor.privacy.is_redacted(column.name) else label
            raw_values = f"select distinct {values.raw} from ({rows.select_columns([column])}) as side_rows"
            selects.append(
                f"""select {values.render_segment_id()} as segment_id, {label} as segment_value
                from ({raw_values}) as raw_values"""
            )
        yield Scan(
            f"""select distinct segment_id, {engine.dialect.quote_literal(column.name)}, segment_value
            from ({" union all ".join(selects)}) as both_sides"""
        )


def define_segments(render_alias: Callable[[str], str]) -> ScanTable[Monitor]:
    """Return the table of segments. `render_alias` gives the expression that masks a redacted value."""
    column_types = {"segment_id": "bigint", "segment_column": "text", "segment_value": "text"}
    return ScanTable("int_drift__segments", column_types, partial(_list_scans, render_alias))
