"""Counts production's rows over time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np

from driftline.config.source_columns import Family, SourceColumn, remove_enum_values
from driftline.engines.dialects import DUCKDB
from driftline.engines.duckdb import get_family
from driftline.errors import MonitorDataError, SettingsError
from driftline.readers.source import Source
from driftline.statistics.arrays import Ints


@dataclass(frozen=True)
class Timeline:
    """Row counts per minute of local time. `seconds` is sorted, and omits minutes without rows."""

    seconds: Ints
    row_counts: Ints
    undated_row_count: int = 0

    def group_by(self, bucket_seconds: int) -> Timeline:
        """Return the counts in longer buckets."""
        seconds, first_indexes = np.unique(self.seconds // bucket_seconds * bucket_seconds, return_index=True)
        return Timeline(seconds, np.add.reduceat(self.row_counts, first_indexes), self.undated_row_count)


def read_timeline(
    connection: duckdb.DuckDBPyConnection, source: Source, settings: Mapping[str, Any]
) -> Timeline:
    """Return the timeline of the rows of `source` that satisfy `production_where`."""
    time_column, condition = settings["time_column"], settings.get("production_where") or "true"
    relation = connection.sql(f"select * from {source.sql}")
    column_types = dict(zip(map(str.lower, relation.columns), map(str, relation.types), strict=True))
    if time_column.lower() not in column_types:
        raise SettingsError(
            f"time_column is {time_column!r}, but production has no such column. "
            f"It has: {', '.join(relation.columns)}."
        )
    column = DUCKDB.quote_identifier(time_column)
    type_name = remove_enum_values(column_types[time_column.lower()])
    family = get_family(type_name)
    sql = column if family in (Family.TIME, Family.ZONED_TIME) else f"cast({column} as text)"
    local_time = DUCKDB.render_local_timestamp(
        SourceColumn(time_column, sql, type_name, family), settings.get("timezone") or "UTC"
    )
    rows = f"{source.sql} where ({condition}\n)"
    try:
        connection.sql(f"select 1 from {rows}")
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise SettingsError(
            f"production_where must be a SQL condition; got {condition!r}. {cause}"
        ) from error
    counts = connection.execute(
        f"""select floor(epoch({local_time}) / 60)::bigint * 60 as seconds, count(*) as row_count
            from {rows} group by 1 order by 1"""
    ).fetchnumpy()
    is_dated = ~np.ma.getmaskarray(counts["seconds"])
    seconds, row_counts = (np.asarray(counts[name], np.int64) for name in ("seconds", "row_count"))
    if len(seconds) and not is_dated.any():
        [(example,)] = connection.execute(f"select min({column}::text) from {rows}").fetchall()
        contents = "no values" if example is None else f"values like {example!r}"
        raise MonitorDataError(
            f"time_column {time_column} holds {contents}. It needs times like 2024-03-01 09:00:00."
        )
    return Timeline(seconds[is_dated], row_counts[is_dated], int(row_counts[~is_dated].sum()))
