"""The only way into users' tables: a side's rows in its time ranges."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from driftline.config.columns import Column
from driftline.config.source_columns import Family, SourceColumn
from driftline.engines.dialects import Dialect, render_aliased
from driftline.planning.plan import MonitorSources, Side, TimeRange
from driftline.sql.readers import ColumnReader
from driftline.sql.values import ColumnValues


@dataclass(frozen=True)
class SideRows:
    """The selects of one side of a monitor."""

    dialect: Dialect
    monitor: MonitorSources
    side: Side

    def get_values(self, column: Column) -> ColumnValues:
        """Return the expressions for a column of these rows."""
        return ColumnValues(self.dialect, column, self.side)

    def select_columns(self, columns: Iterable[Column], extra: Sequence[str] = ()) -> str:
        """Return the rows' `seconds`, their `bucket`, each column as c<index>, and the items of `extra`."""
        side, schedule = self.side, self.monitor.schedule
        bucket = str(side.only_bucket or 0)
        if side.time and side.only_bucket is None:
            bucket = f"floor(({self._seconds} - ({schedule.origin})) / {schedule.bucket_seconds})"
        items = [f"{self._seconds} as seconds", f"cast({bucket} as bigint) as bucket"]
        shared: dict[str, str] = {}
        items += [
            f"{self._render_source(column, source, shared)} as c{column.index}"
            for column in columns
            if (source := side.get_source(column))
        ]
        select = self._select_versions()
        if shared:
            select = f"select *, {render_aliased(shared.values(), shared)} from ({select}) as source_table"
        select = f"select {', '.join([*items, *extra])}\nfrom ({select}) as {side.name}_table"
        conditions = [self._render_is_in_range(each) for each in side.time_ranges]
        if side.time and not all(each.end for each in side.time_ranges):
            conditions.append(f"{self._time if side.time.family == Family.TEXT else side.time.sql} is null")
        return f"{select}\nwhere {' or '.join(conditions)}" if conditions else select

    def render_row_hash(self, columns: Iterable[Column]) -> str:
        """Return a hash of a row's time and columns. A text's or an embedding's hash covers its measures."""
        read = (each for each in columns if self.side.get_source(each) and not each.measure)
        return self.dialect.render_hash(["seconds", *(f"c{column.index}" for column in read)])

    def render_missing_flag(self, source: SourceColumn) -> str:
        """Return 1 where a column that is no feature has no value, and otherwise NULL."""
        value = source.identifier
        if source.family == Family.TEXT:
            value = f"nullif({self.dialect.render_cast(source.sql, 'text')}, '')"
        return f"case when {value} is null then 1 end"

    @cached_property
    def _time(self) -> str:
        assert self.side.time
        return self.dialect.render_local_timestamp(self.side.time, self.monitor.settings.timezone)

    @cached_property
    def _seconds(self) -> str:
        if not self.side.time:
            return self.dialect.render_cast("null", "double")
        return self.dialect.render_epoch_seconds(self._time)

    def _render_source(self, column: Column, source: SourceColumn, shared: dict[str, str]) -> str:
        """Return a column's value. `shared` gains the name of each expression that it reads as a column."""
        if not column.reader:
            return source.sql
        assert source.origin
        reader = ColumnReader(
            self.dialect,
            source.origin,
            self._seconds,
            self.monitor.settings.timezone,
            lambda sql: shared.setdefault(sql, f"drift_shared_{len(shared)}"),
        )
        return reader.render_value(column.reader)

    def _select_versions(self) -> str:
        side = self.side
        if not side.version_condition:
            return side.select
        conditions = [side.version_condition, *map(self._render_is_in_range, side.inherited_ranges)]
        return f"select * from ({side.select}) as all_versions where {' or '.join(conditions)}"

    def _render_is_in_range(self, period: TimeRange) -> str:
        render_timestamp, source = self.dialect.render_timestamp, self.side.time
        conditions = [f"{self._time} >= {render_timestamp(period.start)}"] if period.start else []
        if period.end:
            conditions.append(f"{self._time} < {render_timestamp(period.end)}")
        # No index or partition serves a converted time, so the column itself is bounded too.
        if source and source.family == Family.ZONED_TIME and period.earliest_instant:
            conditions.append(f"{source.sql} >= {render_timestamp(period.earliest_instant)}")
        return f"({' and '.join(conditions)})"
