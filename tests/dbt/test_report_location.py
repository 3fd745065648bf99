"""How `driftline report` and `driftline export` find the report tables."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from report_tables import ReportTables

from driftline.cli.main import main

PROFILES = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: "{{ env_var('SHOP_FILE', 'shop.duckdb') }}"}
    prod: {type: duckdb, path: shop.duckdb, schema: live}
    staging: {type: duckdb, path: shop.duckdb, schema: staging}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = tmp_path / "shop"
    (project / "models").mkdir(parents=True)
    (project / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (project / "profiles.yml").write_text(PROFILES)
    ReportTables().add_window(monitor="in_dev").save(project / "shop.duckdb")
    ReportTables().add_window(monitor="in_prod").save(project / "shop.duckdb", "live_drift")
    monkeypatch.chdir(project)
    # dbt would take pytest's -m for its own deprecated flag, and print a warning.
    monkeypatch.setattr("sys.argv", ["driftline"])
    for name in ("DBT_PROFILES_DIR", "DBT_PROJECT_DIR", "DBT_TARGET"):
        monkeypatch.delenv(name, raising=False)
    return project


@pytest.fixture
def run_report(capsys):
    def run(*arguments):
        code = main(["report", *map(str, arguments)])
        out, err = capsys.readouterr()
        return out.split()[0] if code == 0 else err

    return run


def test_a_project_needs_no_arguments(project, run_report):
    assert run_report() == "in_dev"
    assert main(["export"]) == 0
    assert (project / "drift_report/report.html").is_file()
    assert (project / "drift_export/drift_summary.parquet").is_file()


def test_the_target_and_schema_choose_the_reports(project, run_report, monkeypatch):
    assert run_report("--target", "prod") == "in_prod"
    assert run_report("--schema", "live_drift") == "in_prod"
    monkeypatch.setenv("DBT_TARGET", "prod")
    assert run_report() == "in_prod"


def test_the_profile_is_rendered(project, run_report, monkeypatch):
    monkeypatch.setenv(
        "SHOP_FILE", str(ReportTables().add_window(monitor="elsewhere").save(project.parent / "x.duckdb"))
    )
    assert run_report() == "elsewhere"


def test_from_another_directory(project, run_report, monkeypatch):
    monkeypatch.chdir(project / "models")
    assert run_report("--profiles-dir", "..") == "in_dev"
    monkeypatch.chdir(project.parent)
    assert run_report("--project-dir", "shop") == "in_dev"
    assert "not in a dbt project" in run_report()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "staging"], "no drift reports in schema staging_drift, only in live_drift, main_drift"),
        (["--target", "typo"], "does not have a target named 'typo'"),
        (["--profiles-dir", "models"], "Could not find profile named 'shop'"),
        (["--project-dir", "nowhere"], "There is no directory nowhere"),
        (["--database", "shop.duckdb"], "has reports in live_drift, main_drift. Choose one with --schema"),
        (["--database", "shop.duckdb", "--target", "prod"], "leave out"),
        (["--database", "absent.duckdb"], "There is no database at absent.duckdb"),
        (["--database", "profiles.yml"], "Cannot read profiles.yml as a DuckDB database"),
    ],
)
def test_an_invalid_argument_is_explained(project, run_report, arguments, message):
    assert message in run_report(*arguments)


def test_a_database_without_reports_is_explained(project, run_report):
    duckdb.connect("empty.duckdb").close()
    assert "has no drift reports" in run_report("--database", "empty.duckdb")


def test_an_unfinished_build_is_explained(project, run_report):
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute("drop table main_drift.drift_latest")
    assert "lacks drift_latest" in run_report()


@pytest.mark.ci
@pytest.mark.parametrize(("variables", "expected"), [({}, "in_prod"), ({"DBT_TARGET": "dev"}, "in_dev")])
def test_a_dotenv_file_applies_unless_the_environment_overrides_it(project, variables, expected):
    (project.parent / ".env").write_text("DBT_TARGET=prod\n")
    command = [Path(sys.executable).with_name("driftline"), "report"]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    assert result.stdout.split()[0] == expected


def test_a_locked_file_is_explained(project, run_report):
    script = "import duckdb; connection = duckdb.connect('shop.duckdb'); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        writer.stdout.readline()
        message = run_report()
        writer.communicate(b"\n")
    assert "Another program has" in message
    assert run_report() == "in_dev"
