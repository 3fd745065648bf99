"""A repeated `driftline.compare` on data frames, and the same with Evidently."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from environments import install_environment
from peers.job import TIME_COLUMN
from processes import Command, Measurement
from timing import TimedRun
from workloads import Workload

FRAMES = Workload(10_000, 10_000)


def build_call_runs(work_directory: Path) -> dict[str, TimedRun]:
    """Return runs whose time is that of one call in a process that has already made one."""
    directory = work_directory / "compare"
    directory.mkdir(parents=True, exist_ok=True)
    files = [directory / "reference.parquet", directory / "production.parquet"]
    sources = [FRAMES.write_reference(work_directory), FRAMES.write_production(work_directory)]
    for source, file in zip(sources, files, strict=True):
        pq.write_table(pq.read_table(source).drop_columns(TIME_COLUMN), file)

    def measure_calls(library: str, python: Path, timeout: float) -> Measurement:
        script, output = Path(__file__).parent / "peers" / f"call_{library}.py", directory / f"{library}.json"
        measurement = Command([python, script, *files, output], output.with_suffix(".log")).measure(timeout)
        if not measurement.finished:
            # The time of a process that timed out is no bound on the time of one call.
            return replace(measurement, outcome="failed")
        return replace(measurement, seconds=json.loads(output.read_text()))

    return {
        "evidently": partial(measure_calls, "evidently", install_environment("evidently", work_directory)),
        "call": partial(measure_calls, "driftline", Path(sys.executable)),
    }
