"""Converts a pandas frame to Arrow. Numeric and Arrow-backed columns share their memory with the frame."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def convert_pandas_frame(frame: pd.DataFrame) -> pa.Table:
    """Return the columns of `frame`, after the index levels that have a name or hold times."""
    names = [_format_label(label) for label in frame.columns]
    columns = [column for _, column in frame.items()]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        name = "index" if index.name is None else _format_label(index.name)
        if (
            index.name is not None or isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)
        ) and name not in names:
            names.insert(0, name)
            columns.insert(0, pd.Series(index))
    return pa.table([_convert_column(column) for column in columns], names=names)


def _format_label(label: object) -> str:
    return "_".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def _convert_column(column: pd.Series[Any]) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        categories = _convert_column(pd.Series(column.cat.categories))
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), categories)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if not isinstance(column.dtype, pd.IntervalDtype):
        # Values of mixed types, such as numbers and a stray word, have no Arrow type and become text.
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(column, from_pandas=True)
        # Arrow refuses arrays of several dtypes in one column, as when two batches of embeddings are joined.
        if any(isinstance(cell, np.ndarray) for cell in column):
            cells = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in column]
            with suppress(pa.ArrowException, OverflowError, TypeError):
                return pa.array(cells, from_pandas=True)
    return pa.array(
        column.astype(object).map(_format_cell, na_action="ignore"), pa.string(), from_pandas=True
    )


def _format_cell(cell: object) -> str:
    """A dict or a list becomes JSON, so that a path can read its leaves."""
    if isinstance(cell, dict | list | np.ndarray):
        return json.dumps(cell, default=_convert_leaf, skipkeys=True, ensure_ascii=False)
    return str(cell)


def _convert_leaf(leaf: object) -> object:
    if leaf is pd.NA or leaf is pd.NaT:
        return None
    return leaf.tolist() if isinstance(leaf, np.ndarray | np.number | np.bool_) else str(leaf)
