"""How Driftline's time and memory grow with history, rows, columns, monitors, windows and segments."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from console import report_progress
from dbt_runs import DbtProject, Monitor
from processes import Measurement
from projects import create_one_model_project, write_memory_limited_profile
from results import ResultLog
from targets import Target
from timing import TimedRun, create_timing_parser, measure_first_run, print_results, run_interleaved
from workloads import WORKLOADS, Workload, get_day_start

SMALL, LARGE = WORKLOADS["small"], WORKLOADS["large"]
TARGETS = [
    Target("history", "next day", "nothing new", "-", at_most=2),
    Target("rows", "100 million rows", "10 million rows", at_most=11),
    Target("rows", "100 million rows", metric="gigabytes", at_most=2),
    Target("columns", "1,000 columns", "100 columns", at_most=11),
    Target("monitors", "50 monitors", "5 monitors", at_most=11),
    Target("windows", "365 windows", "36 windows", at_most=11),
    Target("segments", "200 segments", "20 segments", at_most=11),
    Target("parse", "installed", "not installed", "-", at_most=1),
    Target("parse", "installed, one monitor", "not installed", "-", at_most=1),
    Target("parse", "installed, one monitor, cached", "not installed, cached", "-", at_most=1),
]
METHOD = "Except under history and where marked cached, each run starts with no database and no parse cache."


def configure_dbt(
    workload: Workload, options: argparse.Namespace, monitor_count: int = 1, **settings: str
) -> DbtProject:
    """Return a project with `monitor_count` identical monitors on `workload`."""
    monitor: Monitor = (
        workload.build_monitor(options.work_directory)
        | settings
        | {"adversarial": not options.no_adversarial}
    )
    monitors = {f"monitor_{index}": monitor for index in range(monitor_count)}
    return DbtProject(options.work_directory / "growth", monitors, workload.end)


def create_cold_run(dbt: DbtProject) -> TimedRun:
    """Return a run that starts with no database and no parse cache."""
    return partial(measure_first_run, dbt, has_parse_cache=False)


def build_history_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return incremental runs at Large's daily volume. `drift_as_of` advances through one file."""
    days = options.history_days + options.runs
    workload = replace(LARGE, production_rows=LARGE.production_rows * days // LARGE.days, days=days)
    dbt = configure_dbt(workload, options, every="1 day")
    today = options.history_days

    def measure_scheduled_run(days_later: int, timeout: float) -> Measurement:
        nonlocal today
        today += days_later
        run = replace(dbt, as_of=str(get_day_start(today)))
        # dbt drops its parse cache when a variable changes, which a schedule that reads the clock never does.
        run.build_command("parse").run()
        measurement = run.build_command("run").measure(timeout)
        if measurement.finished and pd.Timestamp(
            run.read_report("drift_summary")["window_end"].max()
        ) != get_day_start(today):
            raise SystemExit(f"Invalid measurement: no window ends on {get_day_start(today)}.")
        return measurement

    report_progress(f"Building {today} days of history")
    dbt.reset()
    replace(dbt, as_of=str(get_day_start(today))).build_command("run").run()
    return {"nothing new": partial(measure_scheduled_run, 0), "next day": partial(measure_scheduled_run, 1)}


def build_row_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return runs on 10 and 100 million reference rows, the latter with a memory limit."""
    largest = configure_dbt(replace(LARGE, reference_rows=10 * LARGE.reference_rows), options)
    profiles = write_memory_limited_profile(
        options.work_directory / "projects" / "profile", options.memory_limit
    )
    return {
        "10 million rows": create_cold_run(configure_dbt(LARGE, options)),
        "100 million rows": create_cold_run(replace(largest, profiles=profiles)),
    }


def build_column_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return runs on 100 and 1,000 columns."""
    workloads = {count: replace(SMALL, reference_rows=100_000, features=count) for count in (100, 1000)}
    return {
        f"{count:,} columns": create_cold_run(configure_dbt(workload, options))
        for count, workload in workloads.items()
    }


def build_monitor_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return runs with 5 and 50 monitors."""
    return {
        f"{count} monitors": create_cold_run(configure_dbt(SMALL, options, monitor_count=count))
        for count in (5, 50)
    }


def build_window_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return runs on 36 and 365 daily windows, with Small's production rows in each."""
    workloads = [
        replace(SMALL, production_rows=SMALL.production_rows * days, days=days) for days in (36, 365)
    ]
    return {
        f"{workload.days} windows": create_cold_run(
            configure_dbt(workload, options, window="1 day", every="1 day")
        )
        for workload in workloads
    }


def build_segment_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return runs on 20 and 200 segments, with enough rows for each to get a verdict."""
    workloads = [replace(SMALL, production_rows=70_000, segments=count) for count in (20, 200)]
    return {
        f"{workload.segments} segments": create_cold_run(configure_dbt(workload, options))
        for workload in workloads
    }


def build_parse_runs(options: argparse.Namespace) -> dict[str, TimedRun]:
    """Return runs of `dbt parse` with and without Driftline, and with and without the parse cache."""
    projects: Path = options.work_directory / "projects"
    monitored = configure_dbt(SMALL, options)
    bare = create_one_model_project(projects / "bare", with_driftline=False)
    installed = create_one_model_project(projects / "installed", with_driftline=True)

    measure_parse = partial(measure_first_run, subcommand="parse")
    without_driftline = replace(monitored, project=bare, monitors={})
    return {
        "not installed": partial(measure_parse, without_driftline, has_parse_cache=False),
        "installed": partial(
            measure_parse, replace(monitored, project=installed, monitors={}), has_parse_cache=False
        ),
        "installed, one monitor": partial(
            measure_parse, replace(monitored, project=installed), has_parse_cache=False
        ),
        "not installed, cached": partial(measure_parse, without_driftline, has_parse_cache=True),
        "installed, one monitor, cached": partial(
            measure_parse, replace(monitored, project=installed), has_parse_cache=True
        ),
    }


CASES: dict[str, Callable[[argparse.Namespace], dict[str, TimedRun]]] = {
    "history": build_history_runs,
    "rows": build_row_runs,
    "columns": build_column_runs,
    "monitors": build_monitor_runs,
    "windows": build_window_runs,
    "segments": build_segment_runs,
    "parse": build_parse_runs,
}


def main() -> None:
    """Run the benchmark and print its tables."""
    parser = create_timing_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="default: all")
    parser.add_argument("--no-adversarial", action="store_true", help="skip the classifier; kept apart")
    parser.add_argument("--history-days", type=int, default=90, help="days already stored (default: 90)")
    parser.add_argument("--memory-limit", default="1GB", help="DuckDB's, for 100 million rows (default: 1GB)")
    options = parser.parse_args()
    log = ResultLog(
        options.work_directory / ("growth_no_adversarial.jsonl" if options.no_adversarial else "growth.jsonl")
    )
    for name in options.only if options.runs else []:
        run_interleaved(name, CASES[name](options), options, log)
    print_results(log, TARGETS, f"The classifier is {'off' if options.no_adversarial else 'on'}. {METHOD}")


if __name__ == "__main__":
    main()
