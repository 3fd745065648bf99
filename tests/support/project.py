"""A user's project in a temporary directory, run by the embedded runner or by real dbt."""

import json
import multiprocessing
import os
import re
import sys
from contextlib import nullcontext
from pathlib import Path

import duckdb
import pandas as pd
import yaml

from driftline.embedded.runner import run_models
from driftline.errors import DriftlineError

REPOSITORY = Path(__file__).parents[2]
ALERT_KEY = ["window_end", "feature", "segment_column", "segment_value", "kind"]
# Each report's key, after `monitor`.
KEYS = {
    "drift_summary": ["window_end"],
    "drift_latest": [],
    "drift_features": ["window_end", "feature"],
    "drift_distributions": ["window_end", "feature", "bin_order"],
    "drift_drivers": ["window_end", "feature"],
    "drift_alerts": ALERT_KEY,
    "drift_latest_alerts": ALERT_KEY,
    "drift_checks": ["window_end", "feature", "check_name"],
    "drift_segments": ["window_end", "segment_column", "segment_value", "feature"],
    "drift_performance": ["window_end", "metric"],
    "drift_segment_performance": ["window_end", "segment_column", "segment_value", "metric"],
    "drift_feature_impact": ["window_end", "feature"],
    "drift_columns": ["column_name"],
    "drift_splits": ["split"],
    "drift_weights": ["id"],
}
# These tables depend on the sequence of runs, so `read_reports` leaves them out by default.
RUN_KEYS = {
    "drift_runs": ["computed_at"],
    "drift_redactions": ["column_name"],
    "drift_incidents": ["started_at", "feature", "kind", "incident_id"],
}
# These columns differ between two runs with the same results.
RUN_COLUMNS = ("computed_at", "duration_seconds", "statement_count")
HISTORY_TABLES = [name for name, key in KEYS.items() if "window_end" in key and "latest" not in name]

# Each dbt run is a process of its own, forked from one that has paid for the imports and for a first parse.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["warm_dbt"])


class Project:
    """Loads tables and reads reports."""

    def __init__(self, path):
        self.path, self.database = path, path / "shop.duckdb"

    def connect(self):
        return duckdb.connect(self.database)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def query(self, sql):
        with self.connect() as connection:
            return connection.execute(sql).df()

    def load(self, **tables):
        """Create each table from a select, a data frame or a dict of columns."""
        with self.connect() as connection:
            for name, rows in tables.items():
                if not isinstance(rows, str):
                    connection.register("frame", pd.DataFrame(rows))
                    rows = "select * from frame"
                connection.execute(f"create or replace table {name} as {rows}")

    def load_monitors(self, pairs, **defaults):
        """Load {monitor: (reference, production[, settings])}, and return the monitors."""
        monitors, tables = {}, {}
        for name, (reference, production, *settings) in pairs.items():
            tables |= {f"{name}_r": reference, f"{name}_p": production}
            monitors[name] = (
                {"reference": f"{name}_r", "production": f"{name}_p"} | defaults | dict(*settings)
            )
        self.load(**tables)
        return monitors

    def read_report(self, name, condition="true"):
        """Return a report in the order of its key, which must be unique."""
        key = ["monitor", *(KEYS | RUN_KEYS)[name]]
        rows = self.query(f"select * from main_drift.{name} where {condition} order by {', '.join(key)}")
        assert not rows.duplicated(key).any(), name
        return rows

    def read_reports(self, without=("computed_at",), names=KEYS):
        return {name: self.read_report(name).drop(columns=list(without), errors="ignore") for name in names}

    def read_history(self):
        return self.read_reports(without=[], names=HISTORY_TABLES)


class EmbeddedProject(Project):
    """Keeps its database in memory, unless it is given a file."""

    def __init__(self, path, database=":memory:"):
        super().__init__(path)
        self.connection, self.warnings = duckdb.connect(database), []
        # The xdist workers already occupy every core.
        self.connection.execute("set threads = 1")

    def connect(self):
        return nullcontext(self.connection)

    def run(
        self, monitors, *, succeeds=True, as_of="2024-04-01", report_progress=lambda *_: None, **variables
    ):
        """Run the models, and return the error's text."""
        variables = {"drift_monitors": monitors, "drift_as_of": as_of} | variables
        try:
            run_models(
                self.connection,
                variables,
                project_directory=self.path,
                warn=self.warnings.append,
                report_progress=report_progress,
            )
        except DriftlineError as error:
            if succeeds:
                raise
            return str(error)
        assert succeeds, "the run did not fail"
        return ""


class FileProject(Project):
    """Runs on the embedded runner, and holds its database file only meanwhile, as a scheduled job does."""

    def run(self, monitors, **options):
        project = EmbeddedProject(self.path, self.database)
        with project.connection:
            return project.run(monitors, **options)


class DbtProject(Project):
    """Has this repository as its package."""

    def __init__(self, path):
        super().__init__(path)
        self.log = path / "output.log"
        self.write_project()
        self.write_profile()
        self.write("packages.yml", yaml.safe_dump({"packages": [{"local": str(REPOSITORY)}]}))
        (path / "dbt_packages").mkdir()
        (path / "dbt_packages/driftline").symlink_to(REPOSITORY)

    def write_project(self, **keys):
        flags = {"require_ref_searches_node_package_before_root": True}
        self.write(
            "dbt_project.yml", yaml.safe_dump({"name": "shop", "profile": "shop", "flags": flags} | keys)
        )

    def write_profile(self, **keys):
        target = {"type": "duckdb", "path": str(self.database)} | keys
        outputs = {"dev": target, "ci": target | {"schema": "ci"}}
        self.write("profiles.yml", yaml.safe_dump({"shop": {"target": "dev", "outputs": outputs}}))

    def start(self, monitors, *arguments, as_of="2024-04-01", env=None, cwd=None, **variables):
        """Start dbt. With `monitors` None, they come from the project's files."""
        variables = (
            {"drift_as_of": as_of} | ({} if monitors is None else {"drift_monitors": monitors}) | variables
        )
        arguments = [*(arguments or ["run"]), "--no-use-colors"]
        arguments += [] if "retry" in arguments else ["--vars", json.dumps(variables)]
        arguments += ["--project-dir", str(self.path), "--profiles-dir", str(self.path)]
        environment = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false"} | (env or {})
        process = PROCESSES.Process(
            target=invoke_dbt, args=(arguments, environment, cwd or self.path, self.log)
        )
        process.start()
        return process

    def run(self, monitors, *arguments, succeeds=True, **options):
        """Run dbt, and return what it printed."""
        process = self.start(monitors, *arguments, **options)
        process.join()
        output = self.log.read_text()
        assert (process.exitcode == 0) == succeeds, re.sub(r".* (START|SKIP|OK created) .*\n", "", output)
        return output


def invoke_dbt(arguments, environment, directory, log):
    os.environ.update(environment)
    os.chdir(directory)
    with open(log, "w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    from dbt.cli.main import cli

    sys.argv = ["dbt", *arguments]
    cli(arguments)


def assert_same_reports(expected, actual):
    for name in expected:
        pd.testing.assert_frame_equal(
            expected[name], actual[name], obj=name, check_dtype=False, rtol=1e-9, atol=1e-12
        )
