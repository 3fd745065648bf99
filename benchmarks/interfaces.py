"""Every Driftline interface, timed on real flights, on difficult distributions and on each costly feature."""

import json
import sys
import time
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import yaml
from console import print_table
from dbt_runs import REPOSITORY
from processes import Command, Measurement
from results import ResultLog
from scheduled_input import ScheduledInput
from shapes import list_feature_inputs, list_shape_inputs
from timing import TimedRun, create_timing_parser, run_interleaved

# Takes the settings as JSON, and then the sides. A rolling baseline is among the settings.
API_CALL = """import driftline, json, sys
settings = json.loads(sys.argv[1])
sides = [settings.pop("reference"), sys.argv[2]] if "reference" in settings else sys.argv[2:]
print(driftline.compare(*sides, **settings).has_alert)"""


def measure_dashboard_queries(export: Path, _timeout: float) -> Measurement:
    """Time all of the Superset bundle's queries, unfiltered and in process, as a server runs them."""
    files = (REPOSITORY / "dashboards/superset/datasets").iterdir()
    queries = [yaml.safe_load(file.read_text())["sql"] for file in files]
    start = time.perf_counter()
    with duckdb.connect(export, read_only=True) as connection:
        for query in queries:
            connection.sql(query).fetchall()
    return Measurement(time.perf_counter() - start, 0, "finished")


def build_runs(scheduled: ScheduledInput) -> dict[str, TimedRun]:
    """Return a run for each interface. Each may need the ones before it."""
    directory, database = scheduled.source.parent, scheduled.dbt.database
    export, config = directory / "export.duckdb", directory / "config.yml"
    tables = {key: scheduled.monitor[key] for key in ("reference", "production")}
    tables = {key: value for key, value in tables.items() if isinstance(value, str)}
    sides = [f"{scheduled.source}:{table}" for table in tables.values()]
    settings = json.dumps({key: value for key, value in scheduled.monitor.items() if key not in tables})
    config.write_text(settings)

    def create_cli_run(*arguments: str | Path) -> TimedRun:
        program = Path(sys.executable).with_name("driftline")
        return Command([program, *arguments], directory / f"{arguments[0]}.log").measure

    return {
        "First `dbt run`": scheduled.measure_backfill,
        "Nothing new": scheduled.dbt.build_command("run").measure,
        "One edited row": scheduled.measure_edit,
        "API": Command([sys.executable, "-c", API_CALL, settings, *sides], directory / "api.log").measure,
        "`compare`": create_cli_run("compare", "--config", config, *sides),
        "`report`": create_cli_run("report", "--database", database),
        # A dry run sends nothing.
        "`notify`": create_cli_run("notify", "--database", database, "--dry-run"),
        "`export`": create_cli_run("export", "--database", database, "--output", export),
        "Dashboard queries": partial(measure_dashboard_queries, export),
    }


def main() -> None:
    """Run the benchmark and print its tables."""
    parser = create_timing_parser(__doc__)
    parser.add_argument("--only", default="", help="the inputs whose names contain this text (default: all)")
    arguments = parser.parse_args()
    log = ResultLog(arguments.work_directory / "interfaces.jsonl")
    for name, benchmark_input in (list_shape_inputs() | list_feature_inputs()).items():
        if arguments.runs and arguments.only in name:
            scheduled = ScheduledInput(benchmark_input, arguments.work_directory / "interfaces")
            run_interleaved(name, build_runs(scheduled), arguments, log)
    for title, cell in (("Time", "Wall time"), ("Memory", "Peak memory")):
        rows: dict[str, dict[str, str]] = {}
        for (name, interface), result in log.read_latest().items():
            rows.setdefault(name, {"Input": name})[interface] = result.format_cells().get(cell, "")
        print_table(title, pd.DataFrame(rows.values()))


if __name__ == "__main__":
    main()
