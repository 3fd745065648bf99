"""A workload on PostgreSQL or Spark: each run's time, passes over the reference and round trips."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import releases
import spark_events
import warehouses
from dbt_runs import DbtProject
from processes import Command, Measurement
from timing import TimedRun
from workloads import Workload, get_day_start

SIDES = ("reference", "production")
SMALL_MONITOR = Workload(10_000, 10_000)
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
def open_projects(
    engine: str, workload: Workload, work_directory: Path
) -> Iterator[tuple[DbtProject, DbtProject, RowCounter]]:
    """Start an engine with a workload's tables, and yield projects on this code and on the last release."""
    directory = work_directory / "engines" / engine
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    monitor = workload.build_monitor(work_directory)
    files = {side: Path(monitor[side]) for side in SIDES}
    schema = "public" if engine == "postgres" else "default"
    monitor |= {side: f"{schema}.raw_{side}" for side in SIDES}
    current = DbtProject(directory / "current", {"m": monitor}, workload.end)
    released = releases.use_last_release(replace(current, directory=directory / "released"), work_directory)
    with ENGINES[engine](files, directory) as count_rows, patch.dict(os.environ, DBT_TARGET=engine):
        yield current, released, count_rows


def build_command(dbt: DbtProject, subcommand: str) -> Command:
    """Return a dbt command in the project's own schema."""
    command = dbt.build_command(subcommand)
    return replace(command, environment=command.environment | {"DRIFTLINE_SCHEMA": dbt.directory.name})


@contextmanager
def open_engine_runs(engine: str, workload: Workload, work_directory: Path) -> Iterator[dict[str, TimedRun]]:
    """Yield the runs of this code and of the last release. Each needs those before it."""
    with open_projects(engine, workload, work_directory) as (current, released, count_rows):

        def measure_run(dbt: DbtProject, timeout: float) -> Measurement:
            build_command(dbt, "parse").run()
            count_rows()
            measurement = build_command(dbt, "run").measure(timeout)
            return replace(measurement, passes=round(count_rows() / workload.reference_rows, 1))

        # A changed setting makes the run score the window again on the same reference, as for a new window.
        rescoring = replace(current, monitors={"m": current.monitors["m"] | {"lookback": "52 weeks"}})
        projects = {"driftline": current, "repeated": current, "rescoring": rescoring, "released": released}
        yield {tool: partial(measure_run, dbt) for tool, dbt in projects.items()}


@contextmanager
def open_round_trip_runs(work_directory: Path) -> Iterator[dict[str, TimedRun]]:
    """Yield runs on PostgreSQL that add a second window to a small monitor's history."""

    def measure_window(dbt: DbtProject, timeout: float) -> Measurement:
        build_command(replace(dbt, as_of=str(get_day_start(7))), "run").run()
        with warehouses.log_postgres_statements() as statements:
            measurement = build_command(dbt, "run").measure(timeout)
        return replace(measurement, round_trips=len(statements))

    with open_projects("postgres", replace(SMALL_MONITOR, days=14), work_directory) as (current, released, _):
        yield {"driftline": partial(measure_window, current), "released": partial(measure_window, released)}


@contextmanager
def open_small_spark_runs(work_directory: Path) -> Iterator[dict[str, TimedRun]]:
    """Yield first runs of a small monitor on Spark, timed from its first model to the end of its last."""

    def measure_models(dbt: DbtProject, timeout: float) -> Measurement:
        measurement = build_command(dbt, "run").measure(timeout)
        if not measurement.finished:
            return replace(measurement, outcome="failed")
        results = json.loads((dbt.directory / "target" / "run_results.json").read_text())["results"]
        times = [
            datetime.fromisoformat(timing[edge])
            for result in results
            for timing in result["timing"]
            for edge in ("started_at", "completed_at")
        ]
        return replace(measurement, seconds=(max(times) - min(times)).total_seconds())

    with open_projects("spark", SMALL_MONITOR, work_directory) as (current, released, _):
        yield {"driftline": partial(measure_models, current), "released": partial(measure_models, released)}
