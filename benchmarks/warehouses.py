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


@contextmanager
def start_postgres(**settings: str) -> Iterator[dict[str, str]]:
    """Start a cluster on a free port and yield its variables. Under root, it runs as the user `postgres`."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        raise SystemExit("PostgreSQL's server is not installed. On Debian: apt-get install postgresql")
    user = "postgres" if os.geteuid() == 0 else None
    password = secrets.token_hex()
    with TemporaryDirectory(prefix="driftline-postgres-") as directory, socket.socket() as probe:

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
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
        probe.close()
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
