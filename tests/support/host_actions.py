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
        if write := re.match(r"(?:delete|insert|alter|drop)[^\n]*?main_drift\b.*?[./\"](drift_[a-z_]+)", sql):
            self.counts.add((write[1], execute(f"select count(*) from main_drift.{write[1]}")[0][0]))


@dataclass
class Killer:
    pattern: str

    def observe_statement(self, sql):
        if re.match(self.pattern, sql):
            os.killpg(0, signal.SIGKILL)


@dataclass
class Interrupter:
    pattern: str

    def observe_statement(self, sql):
        if re.match(self.pattern, sql):
            raise RuntimeError("interrupted")


def set_variable(name, value):
    os.environ[name] = value


def run_while_locked(monitors, path):
    """Inside the host: take the lock as another run would, and return what a run then says."""
    from dbt.adapters.factory import get_adapter_by_type
    from dbt.cli.main import dbtRunner

    from dbt_driftline.connections import create_engine, hold_run_lock
    from driftline.engines.base import Table

    arguments = ["--vars", json.dumps({"drift_monitors": monitors}), "--project-dir", path]
    dbtRunner().invoke(["parse", *arguments])
    adapter = get_adapter_by_type(os.environ["DBT_TARGET"])
    # dbt would close this adapter's connections when the next invocation starts.
    adapter.cleanup_connections = lambda: None
    engine = create_engine(adapter.connections, lambda _: None)
    with hold_run_lock(
        adapter, engine, Table(None, "main_drift_work", "", "main_drift_work", engine.dialect)
    ):
        results = dbtRunner().invoke(["run", *arguments]).result
    return [result.message for result in results if result.status != "skipped"]


def flush_events():
    warehouses.get_spark_session().sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
