"""The buffer conversions equal pyarrow's own."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest

from driftline.runtime.arrow_arrays import to_arrow, to_numpy

VALUES = {
    (int, pa.int64()): [None, -(2**63), 2**63 - 1, np.int64(3), True],
    (float, pa.float64()): [None, np.nan, -np.inf, 5e-324, np.float64(0.1), 7],
    (bool, pa.bool_()): [None, True, False, np.True_],
    (str, pa.string()): [None, "", "Größe 北京", "a\0b"],
    (datetime, pa.timestamp("us")): [None, datetime(1, 1, 1), datetime(2024, 2, 29, 1, 2, 3, 4)],
}


@pytest.mark.parametrize("copy_count", [0, 1, 5])
@pytest.mark.parametrize(("value_type", "arrow_type"), VALUES)
def test_to_arrow(value_type, arrow_type, copy_count):
    values = VALUES[value_type, arrow_type] * copy_count
    actual = to_arrow(values, value_type)
    actual.validate(full=True)
    expected = [int(value) if value_type is int and value is not None else value for value in values]
    assert actual.equals(pa.array(expected, arrow_type, from_pandas=True))


@pytest.mark.parametrize("rows", [slice(None), slice(3, 14), slice(0, 0)])
@pytest.mark.parametrize("values", [[1, -2, 2**62], [0.5, None, np.inf], [True, False, False]])
def test_to_numpy(values, rows):
    array = pa.array(values * 7)[rows]
    for column in (array, pa.chunked_array([array, array])):
        np.testing.assert_array_equal(to_numpy(column), column.to_numpy(zero_copy_only=False))
