"""A user's project on Postgres or Spark. All its commands run in one process, so that Spark starts once."""

import json
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from multiprocessing import get_context
from unittest.mock import patch

import duckdb
import pandas as pd
import warehouses
from project import REPOSITORY, DbtProject

# On small tables Spark's time goes into compiling and planning, which these settings cut.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"
QUICK_SPARK = {
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.locality.wait": "0",
}


class Host:
    """The process in which dbt and `driftline` run, in a process group with any Spark that it starts."""

    def __init__(self, name, environment, directory):
        self.name, self.directory = name, directory
        self.environment = environment | {
            "DBT_TARGET": name,
            "DBT_PROFILES_DIR": str(directory),
            "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
            "DRIFTLINE_SCHEMA": "main",
            "OMP_NUM_THREADS": "1",
            "TZ": "Asia/Tokyo",
        }
        # Without the shipped profile's time zone, which only users' own SQL should need.
        profiles = (REPOSITORY / "profiles/profiles.yml").read_text()
        (directory / "profiles.yml").write_text(
            profiles.replace("timeZone: UTC", "timeZone: America/Sao_Paulo")
        )
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.pool = ProcessPoolExecutor(1, get_context("spawn"))
        self.group = self.call(_enter_host, self.environment, self.directory)

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self.group, signal.SIGKILL)
        self.pool.shutdown()

    def call(self, function, *arguments):
        return self.pool.submit(function, *arguments).result()


class HostedProject(DbtProject):
    """`query` and `read_report` read the copy that `driftline export` makes."""

    def __init__(self, path, host):
        super().__init__(path)
        self.host = host
        self.write_project(profile="driftline")
        for schema in ("main", "main_drift", "main_drift_work"):
            self.execute(f"drop schema if exists {schema} cascade")

    def execute(self, sql):
        return self.host.call(execute, sql)

    def load(self, **tables):
        (self.path / "tables").mkdir(exist_ok=True)
        files = {name: self.path / "tables" / f"{name}.parquet" for name in tables}
        with duckdb.connect() as connection:
            for name, rows in tables.items():
                rows = (
                    connection.sql(rows) if isinstance(rows, str) else connection.from_df(pd.DataFrame(rows))
                )
                rows.write_parquet(str(files[name]))
        self.host.call(_load_files, files)

    def run_command(self, *arguments, succeeds=True, watcher=None):
        """Run `dbt` or a `driftline` command, and return its output. The watcher sees each statement."""
        code, self.watcher = self.host.call(
            _run_command, list(map(str, arguments)), self.path, self.log, watcher
        )
        output = self.log.read_text()
        assert (code == 0) == succeeds, output[-6000:]
        return output

    def run(self, monitors, *arguments, as_of="2024-04-01", succeeds=True, watcher=None, **variables):
        variables = json.dumps({"drift_monitors": monitors, "drift_as_of": as_of} | variables)
        self.database.unlink(missing_ok=True)
        arguments = ["dbt", *(arguments or ["run"]), "--vars", variables, "--no-use-colors"]
        return self.run_command(*arguments, succeeds=succeeds, watcher=watcher)

    def query(self, sql):
        if not self.database.exists():
            self.run_command("export", "--output", self.database)
        return super().query(sql.replace("main_drift.", ""))


def execute(sql):
    """Inside the host: the rows of a statement, on a connection that is not dbt's."""
    if os.environ["DBT_TARGET"] == "spark":
        return [tuple(row) for row in warehouses.get_spark_session().sql(sql).collect()]
    with warehouses.open_postgres_cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else []


def _enter_host(environment, directory):
    from driftline.engines import lease

    # A killed run's lease would otherwise take half a minute to expire.
    lease.EXPIRY_SECONDS = 2 * lease.HEARTBEAT_SECONDS
    os.setsid()
    os.environ.update(environment)
    os.chdir(directory)
    with open("host.log", "a") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    return os.getpid()


def _load_files(files):
    for name, file in files.items():
        if os.environ["DBT_TARGET"] == "spark":
            warehouses.get_spark_session().read.parquet(str(file)).createOrReplaceTempView(name)
        else:
            warehouses.copy_to_postgres(name, file)


def _run_command(arguments, directory, log, watcher):
    from dbt.cli.main import dbtRunner

    from driftline.cli.main import main
    from driftline.engines.remote import RemoteEngine

    send_statement, fetch = RemoteEngine.send_statement, RemoteEngine.fetch

    def send_watched_statement(engine, connection, sql):
        cursor = send_statement(engine, connection, sql)
        if watcher:
            watcher.observe_statement(sql.strip())
        return cursor

    def fetch_counted(engine, sql):
        rows = fetch(engine, sql)
        if hasattr(watcher, "row_count"):
            watcher.row_count += len(rows)
        return rows

    watching = patch.multiple(RemoteEngine, send_statement=send_watched_statement, fetch=fetch_counted)
    with (
        watching,
        chdir(directory),
        open(log, "w") as output,
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        if arguments[0] != "dbt":
            return main(arguments), watcher
        with patch.object(sys, "argv", arguments):
            result = dbtRunner().invoke(arguments[1:])
        print(result.exception or "")
        return int(not result.success), watcher
