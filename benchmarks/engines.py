"""A workload on PostgreSQL or Spark: the time of each run, and its passes over the reference."""

import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import releases
import spark_events
import warehouses
from dbt_runs import DbtProject
from processes import Measurement
from timing import TimedRun
from workloads import Workload

SIDES = ("reference", "production")
# Sized for a small server; the defaults assume far less memory.
POSTGRES_SETTINGS = {"shared_buffers": "1GB", "work_mem": "128MB", "max_wal_size": "8GB"}

# Returns how many rows of raw_reference have been read since its last call.
type RowCounter = Callable[[], float]


@contextmanager
def start_postgres(files: dict[str, Path], _directory: Path) -> Iterator[RowCounter]:
    """Start a temporary server with each side's file as the table `raw_<side>`."""

    def count_rows() -> float:
        with warehouses.open_postgres_cursor() as cursor:
            cursor.execute("select seq_tup_read from pg_stat_user_tables where relname = 'raw_reference'")
            [(row_count,)] = cursor.fetchall()
            cursor.execute("select pg_stat_reset()")
        return float(row_count)

    with warehouses.start_postgres(**POSTGRES_SETTINGS) as environment, patch.dict(os.environ, environment):
        for side, file in files.items():
            warehouses.copy_to_postgres(f"raw_{side}", file)
        yield count_rows


def register_in_spark(files: dict[str, Path]) -> None:
    """Register each side's Parquet file as the table `raw_<side>`."""
    session = warehouses.get_spark_session()
    for side, file in files.items():
        session.catalog.createTable(f"default.raw_{side}", str(file), "parquet")
    session.stop()


@contextmanager
def start_spark(files: dict[str, Path], directory: Path) -> Iterator[RowCounter]:
    """Configure a local cluster with each side's file as the table `raw_<side>`."""
    log = directory / "events"

    def count_rows() -> float:
        row_count = spark_events.count_scanned_rows(log, "raw_reference")
        for file in log.iterdir():
            file.unlink()
        return row_count

    with patch.dict(os.environ, warehouses.configure_spark(directory, spark_events.get_log_settings(log))):
        # The embedded metastore admits one process at a time.
        with ProcessPoolExecutor(1, get_context("spawn"), os.chdir, (directory,)) as process:
            process.submit(register_in_spark, files).result()
        yield count_rows


ENGINES: dict[str, Callable[[dict[str, Path], Path], AbstractContextManager[RowCounter]]] = {
    "postgres": start_postgres,
    "spark": start_spark,
}


@contextmanager
def open_engine_runs(engine: str, workload: Workload, work_directory: Path) -> Iterator[dict[str, TimedRun]]:
    """Start an engine, and yield the runs of this code and of release 0.1.0. Each needs those before it."""
    directory = work_directory / "engines" / engine
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    monitor = workload.build_monitor(work_directory)
    files = {side: Path(monitor[side]) for side in SIDES}
    schema = "public" if engine == "postgres" else "default"
    monitor |= {side: f"{schema}.raw_{side}" for side in SIDES}
    current = DbtProject(directory / "current", {"m": monitor}, workload.end)
    first_release = releases.use_first_release(
        replace(current, directory=directory / "first_release"), work_directory, needs_wrapper=True
    )
    # A changed setting makes the run score the window again, as a new window would, on the same reference.
    rescoring = replace(current, monitors={"m": monitor | {"lookback": "52 weeks"}})

    with ENGINES[engine](files, directory) as count_rows:

        def create_run(dbt: DbtProject) -> TimedRun:
            def measure_run(timeout: float) -> Measurement:
                with patch.dict(os.environ, DBT_TARGET=engine, DRIFTLINE_SCHEMA=dbt.directory.name):
                    dbt.build_command("parse").run()
                    count_rows()
                    measurement = dbt.build_command("run").measure(timeout)
                return replace(measurement, passes=round(count_rows() / workload.reference_rows, 1))

            return measure_run

        yield {
            "driftline": create_run(current),
            "repeated": create_run(current),
            "rescoring": create_run(rescoring),
            "first_release": create_run(first_release),
            "first_release_repeated": create_run(first_release),
        }
