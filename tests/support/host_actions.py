"""What engine tests do inside the host process, which must be able to import it."""

import json
import os
import re
import signal
from dataclasses import dataclass, field

import warehouses
from hosted import execute


@dataclass
class RowCounter:
    """Counts a report's rows after each statement that names it, which is what a kill there would leave."""

    counts: set = field(default_factory=set)

    def observe_statement(self, sql):
        if write := re.search(
            r"(?m)^(?:delete|insert|alter|drop)[^\n]*?main_drift\b.*?[./\"](drift_[a-z_]+)", sql
        ):
            self.counts.add((write[1], execute(f"select count(*) from main_drift.{write[1]}")[0][0]))


@dataclass
class FetchCounter:
    """Counts the rows that the engine has sent to the workspace."""

    row_count: int = 0

    def observe_statement(self, sql):
        pass


@dataclass
class Killer:
    pattern: str

    def observe_statement(self, sql):
        if re.search(self.pattern, sql):
            os.killpg(0, signal.SIGKILL)


@dataclass
class Interrupter:
    pattern: str

    def observe_statement(self, sql):
        if re.search(self.pattern, sql):
            raise RuntimeError("interrupted")


def set_variable(name, value):
    os.environ[name] = value


def call_with_engine(project_directory, check):
    """Inside the host: call `check` with an engine on the project's target, and a table in `main_drift`."""
    from driftline.reporting.dbt_profile import find_project_reports

    with find_project_reports(project_directory, None, None, None).open_engine(is_writable=True) as (
        engine,
        table,
    ):
        check(engine, table.rename("checked"))


def run_while_locked(monitors, path):
    """Inside the host: take the lock as another run would, and return what a run then says."""
    from dbt.cli.main import dbtRunner

    from driftline.reporting.dbt_profile import find_project_reports

    arguments = ["run", "--vars", json.dumps({"drift_monitors": monitors}), "--project-dir", str(path)]
    location = find_project_reports(path, None, None, "main_drift_work")
    with location.open_engine(is_writable=True) as (engine, table), engine.hold_lock(table):
        results = dbtRunner().invoke(arguments).result
    return [result.message for result in results if result.status != "skipped"]


def flush_events():
    warehouses.get_spark_session().sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
