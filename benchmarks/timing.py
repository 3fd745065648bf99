"""Shared timing logic: interleave the variants, record each run and print the tables."""

import argparse
import compileall
import sysconfig
from collections.abc import Callable

import pandas as pd
from console import create_parser, print_table, report_progress
from dbt_runs import DbtProject
from processes import Measurement
from results import ResultLog
from targets import Target

MAX_REPEATED_SECONDS = 40
# Measures one run, given a timeout in seconds.
TimedRun = Callable[[float], Measurement]


def create_timing_parser(description: str | None) -> argparse.ArgumentParser:
    """Return an argument parser with the `--work`, `--runs` and `--timeout` options."""
    parser = create_parser(description)
    parser.add_argument(
        "--runs", type=int, default=3, help="runs of each variant; 0 only reprints (default: 3)"
    )
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for one run (default: 1800)")
    return parser


def compile_bytecode() -> None:
    """Compile this environment, like the peers': uv installs no bytecode, which triples import time."""
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)


def measure_first_run(
    dbt: DbtProject, timeout: float, has_parse_cache: bool, subcommand: str = "run"
) -> Measurement:
    """Measure a run on an empty database. `has_parse_cache` first runs `dbt parse`."""
    dbt.reset()
    if has_parse_cache:
        dbt.build_command("parse").run()
    return dbt.build_command(subcommand).measure(timeout)


def run_interleaved(
    group: str, variants: dict[str, TimedRun], arguments: argparse.Namespace, log: ResultLog
) -> None:
    """Run the variants round-robin, so that machine load affects all equally. Long ones run once."""
    compile_bytecode()
    remaining = dict(variants)
    for _ in range(arguments.runs):
        for name, timed_run in list(remaining.items()):
            measurement = timed_run(arguments.timeout)
            log.append(group, name, measurement)
            report_progress(f"{group}, {name}: {measurement.outcome} after {measurement.seconds:.1f} s")
            if not measurement.finished or measurement.seconds > MAX_REPEATED_SECONDS:
                del remaining[name]


def print_results(log: ResultLog, targets: list[Target], method: str) -> None:
    """Print the timings, targets and accuracy of each variant's newest batch."""
    results = log.read_latest()
    if not results:
        raise SystemExit(f"There are no results in {log.path} yet.")
    timings, accuracy = [], []
    groups = [group for group, _ in results]
    for group, variant in sorted(results, key=lambda key: groups.index(key[0])):
        names, result = {"Case": group, "Trial": variant}, results[group, variant]
        timings.append(names | result.format_cells())
        if errors := result.format_accuracy():
            accuracy.append(names | errors)
    print(f"Medians of alternating runs of whole processes, on {log.read_lines()[-1]['machine']}. {method}\n")
    print_table("Time and memory", pd.DataFrame(timings))
    print_table("Targets", pd.DataFrame(row for target in targets if (row := target.format_cells(results))))
    print_table("Largest difference from scipy", pd.DataFrame(accuracy))
