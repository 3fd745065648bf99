"""Wall time and peak memory of Driftline, its peers and its last release, side by side on the same data."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import releases
from dbt_runs import DbtProject
from engines import ENGINES, open_engine_runs, open_round_trip_runs, open_small_spark_runs
from environments import VERSIONS
from repeated_call import build_call_runs
from results import ResultLog
from scheduled_input import ScheduledInput
from shapes import MANY_CLUSTERS, UNIFORM, BenchmarkInput, build_table_sql
from speed_runner import SpeedRunner
from targets import Target
from timing import TimedRun, create_timing_parser, measure_first_run, print_results, run_interleaved
from workloads import WORKLOADS

NAMES = {
    "driftline": "`dbt run`",
    "driftline_tests": "`dbt run`, no classifier",
    "repeated": "`dbt run`, nothing new",
    "repeated_untimed": "`dbt run`, nothing new, no time column",
    "rescoring": "`dbt run`, reference unchanged",
    "api": "API, no classifier",
    "command": "`driftline compare`",
    "call": "API, repeated call",
    "clusters": "`dbt run`, 300 tight clusters",
    "released": releases.NAME,
    "script": "pandas + scipy script",
    "numpy": "NumPy script",
    "nannyml": f"NannyML {VERSIONS['nannyml']}",
    "evidently": f"Evidently {VERSIONS['evidently']}, DataDriftPreset",
    "evidently_columns": f"Evidently {VERSIONS['evidently']}, ValueDrift",
    "dbt": "dbt running `select 1`",
}
WORKLOAD_TOOLS = {
    "large": ["script", "evidently_columns", "numpy", "driftline", "repeated", "api"],
    "small": ["script", "dbt", "driftline", "repeated", "repeated_untimed", "command"],
    "backfill": ["nannyml", "driftline_tests"],
}
ENGINE_CASES = {
    "postgres window": open_round_trip_runs,
    "spark small": open_small_spark_runs,
    **{engine: partial(open_engine_runs, engine, WORKLOADS["large"]) for engine in ENGINES},
}
CASES = [*WORKLOAD_TOOLS, "frames", "365 windows", "50 monitors", "clusters", *ENGINE_CASES]
TARGETS = [
    replace(target, variant=NAMES[target.variant], other=target.other and NAMES[target.other])
    for target in [
        Target("postgres window", "driftline", metric="round_trips", at_most=60),
        Target("large", "numpy", "api", at_least=1.25),
        Target("large", "numpy", "api", metric="gigabytes", at_least=2),
        Target("large", "script", "driftline", at_least=3),
        Target("small", "script", "command", at_least=2),
        Target("frames", "evidently", "call", at_least=2),
        Target("backfill", "nannyml", "driftline_tests", at_least=4),
        Target("small", "repeated", "dbt", at_most=1.5),
        Target("small", "repeated_untimed", "dbt", at_most=1.5),
        Target("spark small", "released", "driftline", at_least=4),
        *(Target(engine, "released", "driftline", at_least=2) for engine in ENGINES),
        Target("large", "evidently_columns", "driftline", at_least=4),
        Target("clusters", "clusters", "driftline", at_most=1.5),
        *(Target(engine, "driftline", metric="passes", at_most=4) for engine in ENGINES),
        *(Target(engine, "rescoring", metric="passes", at_most=2) for engine in ENGINES),
    ]
]
METHOD = (
    "Every tool tests numbers with KS (NannyML's is binned). `dbt run` starts from an empty database, "
    "with dbt's start-up included and its partial parse cache warm, as in scheduled use."
)


def build_workload_runs(name: str, work_directory: Path) -> dict[str, TimedRun]:
    """Return the runs of a workload's tools."""
    runner = SpeedRunner(name, WORKLOADS[name], work_directory)
    runs: dict[str, TimedRun] = {
        "script": partial(runner.measure_peer, "script", []),
        "nannyml": partial(runner.measure_peer, "nannyml", ["ks"]),
        "evidently_columns": partial(runner.measure_peer, "evidently", ["ks"]),
        "driftline_tests": partial(runner.measure_driftline, {"adversarial": False}),
        "driftline": partial(runner.measure_driftline, {}),
        "repeated": partial(runner.measure_repeated_run, True),
        "repeated_untimed": partial(runner.measure_repeated_run, False),
        "api": runner.measure_api,
        "command": runner.measure_command,
        "numpy": runner.measure_numpy,
        "dbt": runner.measure_bare_dbt,
    }
    return {tool: runs[tool] for tool in WORKLOAD_TOOLS[name]}


def build_release_runs(
    day_count: int | None, monitor_count: int, work_directory: Path
) -> dict[str, TimedRun]:
    """Return runs of this code and of the last release on Small, or on as many rows for each day."""
    workload, settings = WORKLOADS["small"], {}
    if day_count:
        workload = replace(workload, production_rows=workload.production_rows * day_count, days=day_count)
        settings = {"window": "1 day", "every": "1 day"}
    monitor = workload.build_monitor(work_directory) | settings
    monitors = {f"monitor_{index}": monitor for index in range(monitor_count)}
    dbt = DbtProject(work_directory / "speed" / "releases", monitors, workload.end)
    projects = {"driftline": dbt, "released": releases.use_last_release(dbt, work_directory)}
    return {tool: partial(measure_first_run, each, has_parse_cache=True) for tool, each in projects.items()}


def build_cluster_runs(work_directory: Path) -> dict[str, TimedRun]:
    """Return backfills of 5 million rows in four uniform columns, and in four of tight clusters."""
    return {
        tool: ScheduledInput(
            BenchmarkInput(build_table_sql(5_000_000, [shape] * 4)), work_directory / "speed" / tool
        ).measure_backfill
        for tool, shape in (("driftline", UNIFORM), ("clusters", MANY_CLUSTERS))
    }


@contextmanager
def open_runs(case: str, work_directory: Path) -> Iterator[dict[str, TimedRun]]:
    """Yield the runs of one of `CASES`, by their keys in `NAMES`."""
    if case in ENGINE_CASES:
        with ENGINE_CASES[case](work_directory) as runs:
            yield runs
        return
    builders = {
        "frames": build_call_runs,
        "365 windows": partial(build_release_runs, 365, 1),
        "50 monitors": partial(build_release_runs, None, 50),
        "clusters": build_cluster_runs,
    }
    yield builders.get(case, partial(build_workload_runs, case))(work_directory)


def main() -> None:
    """Run the benchmark and print its tables."""
    parser = create_timing_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="default: all")
    parser.add_argument("--tools", nargs="+", choices=NAMES, default=list(NAMES), help="default: all")
    arguments = parser.parse_args()
    log = ResultLog(arguments.work_directory / "speed.jsonl")
    for case in arguments.only if arguments.runs else []:
        # An engine keeps its tables, so only one round has a first run.
        options = argparse.Namespace(**vars(arguments) | {"runs": 1}) if case in ENGINE_CASES else arguments
        with open_runs(case, arguments.work_directory) as runs:
            run_interleaved(
                case,
                {NAMES[tool]: run for tool, run in runs.items() if tool in arguments.tools},
                options,
                log,
            )
    print_results(log, TARGETS, METHOD)


if __name__ == "__main__":
    main()
