"""SQLite prediction logs: the example that monitors one."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import pytest

from driftline.demo.dbt_process import install_package, run_dbt
from driftline.package_files import PACKAGE_DIRECTORY

pytestmark = pytest.mark.slow


def execute_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_the_example_follows_a_growing_log(tmp_path):
    project = shutil.copytree(
        PACKAGE_DIRECTORY / "examples" / "sqlite",
        tmp_path / "loans",
        ignore=shutil.ignore_patterns("dbt_packages", "target", "*.db", "*.duckdb", "package-lock.yml"),
    )
    subprocess.run([sys.executable, "make_data.py"], cwd=project, check=True)
    install_package(project)
    log = project / "predictions.db"
    execute_script(
        log,
        """create table late as select * from predictions
           where date(predicted_at) = (select max(date(predicted_at)) from predictions);
           delete from predictions where predicted_at in (select predicted_at from late)""",
    )
    run_dbt(project, "build")
    execute_script(log, "insert into predictions select * from late")
    run_dbt(project, "build")

    with closing(sqlite3.connect(log)) as connection:
        logged = connection.execute(
            "select date(predicted_at), count(*) from predictions group by 1 order by 1"
        ).fetchall()
    with duckdb.connect(project / "loans.duckdb", read_only=True) as connection:
        windows = connection.execute(
            """select window_start::date::text, production_rows, alert from main_drift.drift_features
               where feature = 'income' and status = 'ok' order by window_start"""
        ).fetchall()
    assert [(day, rows) for day, rows, _ in windows] == logged
    assert [alert for *_, alert in windows] == [False] * 8 + [True] * 2
