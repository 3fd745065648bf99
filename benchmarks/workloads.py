"""Seeded synthetic tables. Of every 20 features, 10 are floats, 5 Poisson integers and 5 text."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from dbt_runs import Monitor, build_weekly_monitor
from peers.job import TIME_COLUMN

START = "2025-01-06"  # A Monday. Production starts here, after a year of reference.
REFERENCE_DAYS = 365
SHIFT = 0.1
SHIFTED_FLOATS = 3
SEGMENT = "segment"
ROW_GROUP = 1024 * 1024  # pyarrow's default, which favours no reader.


def get_day_start(offset: int) -> pd.Timestamp:
    """Return midnight `offset` days after `START`."""
    return pd.Timestamp(START) + pd.Timedelta(days=offset)


def generate_categories(generator: np.random.Generator, row_count: int, weights: np.ndarray) -> pa.Array:
    """Return `row_count` labels, sampled with probabilities proportional to `weights`."""
    labels = pa.array([f"value_{index}" for index in range(len(weights))])
    return labels.take(generator.choice(len(weights), row_count, p=weights / weights.sum()))


def generate_features(
    generator: np.random.Generator, row_count: int, features: int = 20, shift: float = 0
) -> dict[str, pa.Array]:
    """Return the feature columns. `shift` is added to the first `SHIFTED_FLOATS` of them."""
    columns = {}
    for index in range(features // 2):
        values = generator.normal(shift if index < SHIFTED_FLOATS else 0, 1, row_count)
        columns[f"float_{index}"] = pa.array(np.exp(values) if index % 2 else values)
    for index in range(features // 4):
        columns[f"count_{index}"] = pa.array(generator.poisson(2 ** (1 + index % 5), row_count))
    for index in range(features // 4):
        columns[f"text_{index}"] = generate_categories(
            generator, row_count, 1 / np.arange(1, 5 + 4 * (index % 5))
        )
    return columns


@dataclass(frozen=True)
class Workload:
    """The dimensions of a synthetic reference and production table."""

    reference_rows: int
    production_rows: int
    days: int = 7
    features: int = 20
    segments: int = 0

    def write_reference(self, work_directory: Path) -> Path:
        """Write the reference, unless it exists, and return its path."""
        return self._write_table(
            work_directory, self.reference_rows, -REFERENCE_DAYS, REFERENCE_DAYS, shift=0
        )

    def write_production(self, work_directory: Path) -> Path:
        """Write production, unless it exists, and return its path."""
        return self._write_table(work_directory, self.production_rows, 0, self.days, SHIFT)

    def build_monitor(self, work_directory: Path) -> Monitor:
        """Write both tables, and return the settings of a weekly monitor on them."""
        monitor = build_weekly_monitor(
            self.write_reference(work_directory), self.write_production(work_directory), START
        )
        return monitor | ({"segments": [SEGMENT], "exclude": [SEGMENT]} if self.segments else {})

    @property
    def end(self) -> str:
        """The timestamp at which production ends."""
        return str(get_day_start(self.days))

    def _write_table(
        self, work_directory: Path, row_count: int, first_day: int, days: int, shift: float
    ) -> Path:
        """Write rows evenly spread over the days, in time order, one row group at a time."""
        side = "reference" if first_day < 0 else "production"
        path = (
            work_directory
            / "workloads"
            / f"{side}_{row_count}x{self.features}_{days}d_{self.segments}s.parquet"
        )
        if path.exists():
            return path
        generator = np.random.default_rng(zlib.crc32(path.name.encode()))

        def generate_row_group(start_index: int) -> pa.Table:
            size = min(ROW_GROUP, row_count - start_index)
            seconds = np.arange(start_index, start_index + size) * (days * 86_400) // row_count
            columns = {
                TIME_COLUMN: pa.array(
                    np.datetime64(get_day_start(first_day), "us") + seconds.astype("timedelta64[s]")
                )
            }
            if self.segments:
                columns[SEGMENT] = generate_categories(generator, size, np.ones(self.segments))
            return pa.table(columns | generate_features(generator, size, self.features, shift))

        path.parent.mkdir(parents=True, exist_ok=True)
        partial_path = path.with_suffix(".partial")
        with pq.ParquetWriter(partial_path, generate_row_group(row_count).schema) as writer:
            for start_index in range(0, row_count, ROW_GROUP):
                writer.write_table(generate_row_group(start_index))
        return partial_path.rename(path)


WORKLOADS = {
    "small": Workload(800_000, 7_000),
    "large": Workload(10_000_000, 1_000_000),
    "backfill": Workload(800_000, 3_600_000, days=53 * 7),
}
