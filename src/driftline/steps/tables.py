"""Converts between work tables and typed rows."""

from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, get_args, get_type_hints

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.samples import MonitorSamples
from driftline.planning.plan import Monitor, MonitorSources
from driftline.planning.sampling import Sample
from driftline.runtime.arrow_arrays import to_array, to_arrow, to_numpy
from driftline.statistics.arrays import Floats

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def to_table[R: DataclassInstance](row_type: type[R], rows: Iterable[R]) -> pa.Table:
    """Return dataclass rows as a table with the fields' types. NaN becomes NULL."""
    listed, columns = list(rows), {}
    for name, annotation in get_type_hints(row_type).items():
        columns[name] = to_arrow(
            [getattr(row, name) for row in listed], (get_args(annotation) or [annotation])[0]
        )
    return pa.Table.from_pydict(columns)


def read_rows[R: DataclassInstance](row_type: type[R], table: DuckDBPyRelation) -> list[R]:
    """Return the columns of `table` that are fields of `row_type`, as its instances."""
    return [
        row_type(*row) for row in table.select(", ".join(field.name for field in fields(row_type))).fetchall()
    ]


def filter_monitor(table: DuckDBPyRelation, monitor: MonitorSources) -> DuckDBPyRelation:
    """Return one monitor's rows."""
    return table.filter(f"monitor_id = {monitor.monitor_id}")


def read_segment_labels(segments: DuckDBPyRelation, monitor: Monitor) -> dict[int, tuple[str, str | None]]:
    """Return the column and the value of each of a monitor's segments, by id."""
    rows = filter_monitor(segments, monitor).select("segment_id, segment_column, segment_value").fetchall()
    return {segment_id: (column, value) for segment_id, column, value in rows}


def to_matrix(arrays: pa.ChunkedArray, width: int) -> Floats:
    """Return a column of equally long arrays as a matrix, with NaN for NULL."""
    return to_numpy(to_array(arrays).flatten()).reshape(-1, width)


def read_sample(table: DuckDBPyRelation, monitor: Monitor) -> Sample:
    """Return a monitor's sampled rows."""
    rows = filter_monitor(table, monitor).select("seconds, draw, sampled_values").to_arrow_table()
    draws = to_numpy(rows["draw"])
    order = np.argsort(draws)
    values = to_matrix(rows["sampled_values"], len(monitor.columns)).take(order, axis=0)
    return Sample(to_numpy(rows["seconds"])[order], draws[order], values)


def open_samples(
    monitor: Monitor, reference: DuckDBPyRelation, production: DuckDBPyRelation
) -> MonitorSamples:
    """Return a monitor's two samples, which are read on first use."""
    return MonitorSamples(
        monitor, lambda: read_sample(reference, monitor), lambda: read_sample(production, monitor)
    )
