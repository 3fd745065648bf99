"""Temporary PostgreSQL and Spark on loopback, for the engine tests and the engine benchmark.

Each is described by the environment variables that point profiles/profiles.yml at it.
"""

import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.csv

POSTGRES_TYPES = {
    "DOUBLE[]": "double precision[]",
    "DOUBLE": "double precision",
    "FLOAT": "real",
    "VARCHAR": "text",
}


def find_free_port() -> str:
    """Return a port on loopback that no server listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


@contextmanager
def start_postgres(**settings: str) -> Iterator[dict[str, str]]:
    """Start a cluster on a free port and yield its variables. Under root, it runs as the user `postgres`."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        raise SystemExit("PostgreSQL's server is not installed. On Debian: apt-get install postgresql")
    user = "postgres" if os.geteuid() == 0 else None
    password = secrets.token_hex()
    with TemporaryDirectory(prefix="driftline-postgres-") as directory:

        def run_program(program: str, *arguments: str) -> None:
            command = [str(Path(initdb).resolve().with_name(program)), "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=directory, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(directory, "password").write_text(password)
        if user:
            shutil.chown(directory, user)
            shutil.chown(Path(directory, "password"), user)
        run_program(
            "initdb",
            "-U",
            "driftline",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
            "--no-locale",
        )
        port = find_free_port()
        settings |= {"listen_addresses": "127.0.0.1", "port": port, "unix_socket_directories": ""}
        with open(Path(directory, "data", "postgresql.conf"), "a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        run_program("pg_ctl", "start", "--log", "server.log")
        try:
            yield {
                "PGHOST": "127.0.0.1",
                "PGPORT": port,
                "PGUSER": "driftline",
                "PGPASSWORD": password,
                "PGDATABASE": "postgres",
            }
        finally:
            run_program("pg_ctl", "stop", "--mode", "immediate")


@contextmanager
def start_pgbouncer(server: dict[str, str]) -> Iterator[str]:
    """Start PgBouncer before the server with these variables, and yield its port.

    It pools by transaction, and has one session for all clients.
    """
    program = shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if program is None:
        raise SystemExit("PgBouncer is not installed. On Debian: apt-get install pgbouncer")
    user, port = "postgres" if os.geteuid() == 0 else None, find_free_port()
    with TemporaryDirectory(prefix="driftline-pgbouncer-") as directory:
        if user:
            shutil.chown(directory, user)
        Path(directory, "users").write_text(f'"{server["PGUSER"]}" "{server["PGPASSWORD"]}"\n')
        Path(directory, "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server['PGPORT']}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 1\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        with subprocess.Popen(
            [program, "pgbouncer.ini"], cwd=directory, user=user, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                if not any("process up" in line for line in process.stderr or ()):
                    raise SystemExit("PgBouncer did not start.")
                yield port
            finally:
                process.kill()


@contextmanager
def log_postgres_statements() -> Iterator[list[str]]:
    """Yield a list that, on exit, has each query that new sessions sent meanwhile, from the server's log."""
    read_log = "select pg_read_file(current_setting('data_directory') || '/../server.log')"
    statements: list[str] = []
    with open_postgres_cursor() as cursor:
        cursor.execute(f"alter role current_user set log_statement = 'all'; {read_log}")
        [(earlier_log,)] = cursor.fetchall()
        cursor.connection.commit()
        try:
            yield statements
        finally:
            cursor.execute(f"alter role current_user reset log_statement; {read_log}")
            statements += cursor.fetchall()[0][0][len(earlier_log) :].split("LOG:  statement: ")[1:]


@contextmanager
def open_postgres_cursor() -> Iterator[Any]:
    """Yield a cursor on the server that the PG* environment variables name, and commit on exit."""
    import psycopg2

    with closing(psycopg2.connect("")) as connection, connection, connection.cursor() as cursor:
        yield cursor


def copy_to_postgres(name: str, parquet: Path) -> None:
    """Replace the table `name` with the rows of `parquet`."""
    rows = duckdb.read_parquet(str(parquet))
    quoted = ['"' + column.replace('"', '""') + '"' for column in rows.columns]
    types = [POSTGRES_TYPES.get(str(column_type), str(column_type)) for column_type in rows.types]
    columns = ", ".join(f"{column} {column_type}" for column, column_type in zip(quoted, types, strict=True))
    with open_postgres_cursor() as cursor:
        cursor.execute(f"drop table if exists {name} cascade; create table {name} ({columns})")
        # PostgreSQL writes an array in braces.
        values = [
            f"translate(cast({column} as text), '[]', '{{}}')" if column_type.endswith("[]") else column
            for column, column_type in zip(quoted, types, strict=True)
        ]
        for batch in rows.select(", ".join(values)).to_arrow_reader(100_000):
            text = pa.BufferOutputStream()
            pyarrow.csv.write_csv(batch, text)
            cursor.copy_expert(
                f"copy {name} from stdin (format csv, header, freeze)", pa.BufferReader(text.getvalue())
            )
        cursor.execute(f"analyze {name}")


def configure_spark(directory: Path, settings: dict[str, str] | None = None) -> dict[str, str]:
    """Write the configuration of a local cluster with two executors, and return its variables."""
    spec = find_spec("pyspark")
    if spec is None or spec.origin is None or not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise SystemExit('Spark needs Java 17 or later, and `pip install ".[spark]"`.')
    defaults = {
        "spark.master": "local-cluster[2,1,2048]",
        "spark.executor.memory": "2g",
        "spark.driver.memory": "3g",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": str(directory / "warehouse"),
        "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:{directory / 'metastore'};create=true",
    }
    (directory / "conf").mkdir(parents=True, exist_ok=True)
    lines = [f"{name} {value}\n" for name, value in (defaults | (settings or {})).items()]
    (directory / "conf" / "spark-defaults.conf").write_text("".join(lines))
    return {
        "SPARK_HOME": str(Path(spec.origin).parent),
        "SPARK_CONF_DIR": str(directory / "conf"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_DIRS": str(directory / "scratch"),
    }


def get_spark_session() -> Any:
    """Return the session that dbt-spark uses in this process."""
    from pyspark.sql import SparkSession

    return SparkSession.builder.enableHiveSupport().getOrCreate()
