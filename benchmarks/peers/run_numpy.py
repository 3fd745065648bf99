"""A tuned script: only D and TVD of two Parquet files, by sorting, with a thread per core."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

TIME_COLUMN = "ts"


def compute_ks_statistic(reference: np.ndarray, production: np.ndarray) -> float:
    """Return D. The widest gap is at a value of production, or just below one."""
    reference, production = np.sort(reference), np.sort(production)
    gaps = (
        np.searchsorted(reference, production, edge) / len(reference)
        - np.searchsorted(production, production, edge) / len(production)
        for edge in ("left", "right")
    )
    return max(float(np.abs(gap).max()) for gap in gaps)


def count_shares(column: pa.ChunkedArray) -> dict[str, float]:
    """Return each category's share."""
    labels, counts = pc.value_counts(column).flatten()
    return {
        label: count / len(column)
        for label, count in zip(labels.to_pylist(), counts.to_pylist(), strict=True)
    }


def score_column(name: str) -> float:
    """Return a column's D or TVD between the two files of the command line."""
    reference, production = (pq.read_table(path, columns=[name]).column(0) for path in sys.argv[1:])
    if not pa.types.is_string(reference.type):
        return compute_ks_statistic(reference.to_numpy(), production.to_numpy())
    first, second = count_shares(reference), count_shares(production)
    return sum(abs(first.get(label, 0) - second.get(label, 0)) for label in first.keys() | second.keys()) / 2


if __name__ == "__main__":
    names = [name for name in pq.read_schema(sys.argv[1]).names if name != TIME_COLUMN]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        print(dict(zip(names, pool.map(score_column, names), strict=True)))
