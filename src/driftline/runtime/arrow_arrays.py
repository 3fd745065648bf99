"""Converts Arrow arrays through their buffers. pyarrow's own converters import pandas, which takes 0.3 s."""

from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ARROW_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), datetime: pa.timestamp("us")}
NUMPY_TYPES = {int: "int64", float: "float64", bool: "bool", datetime: "datetime64[us]"}


def to_arrow(values: list[Any], value_type: type) -> pa.Array:
    """Return `values` as an array of `value_type`. None and NaN become NULL."""
    is_valid = [value is not None and value == value for value in values]
    validity = pa.py_buffer(np.packbits(np.array(is_valid, bool), bitorder="little"))
    if value_type is str:
        texts = [value.encode() if valid else b"" for value, valid in zip(values, is_valid, strict=True)]
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int32)
        buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(texts))]
        return pa.Array.from_buffers(pa.string(), len(values), buffers)
    filled = [value if valid else 0 for value, valid in zip(values, is_valid, strict=True)]
    array = np.array(filled, NUMPY_TYPES[value_type])
    data = np.packbits(array, bitorder="little") if value_type is bool else array.view(np.uint8)
    return pa.Array.from_buffers(ARROW_TYPES[value_type], len(values), [validity, pa.py_buffer(data)])


def to_numpy(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Return a read-only array of bigints, doubles or booleans. Only doubles may be NULL, and become NaN."""
    value_type = next(key for key, arrow_type in ARROW_TYPES.items() if arrow_type == column.type)
    if not len(column):
        return np.empty(0, NUMPY_TYPES[value_type])
    array = to_array(column)
    (validity, data), rows = array.buffers(), slice(array.offset, array.offset + len(array))
    values = (_unpack_bits(data) if value_type is bool else np.frombuffer(data, NUMPY_TYPES[value_type]))[
        rows
    ]
    return np.where(_unpack_bits(validity)[rows], values, np.nan) if array.null_count else values


def to_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return a column as one array. `combine_chunks` would copy even a single chunk."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _unpack_bits(buffer: pa.Buffer) -> NDArray[np.bool_]:
    return np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little").view(np.bool_)
