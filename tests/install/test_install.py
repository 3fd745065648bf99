"""The routes that docs/install.md describes, each outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import duckdb
import pytest

from driftline.package_files import PACKAGE_DIRECTORY

ENVIRONMENT = os.environ | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DO_NOT_TRACK": "1"}
DBT = Path(sys.executable).with_name("dbt")
UV = Path(sys.executable).with_name("uv")
ROWS = "select i % 100 + {shift} as x, 'c' || i % 3 as colour from range(1000) t(i)"


def run_command(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def create_environment(version, directory):
    """Return the script directory of a new virtual environment, or fail if the interpreter is missing."""
    command = [UV, "python", "find", "--system", "--no-project", version]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        pytest.fail(f"Python {version} is not installed. `uv python install {version}` downloads it.")
    run_command(result.stdout.strip(), "-m", "venv", directory)
    return directory / "bin"


def list_dbt_versions(scripts):
    packages = json.loads(run_command(scripts / "pip", "list", "--format", "json"))
    return {package["name"]: package["version"] for package in packages if package["name"].startswith("dbt")}


def write_files(directory):
    for name, shift in [("train", 0), ("live", 50)]:
        duckdb.sql(ROWS.format(shift=shift)).to_parquet(str(directory / f"{name}.parquet"))


def read_scores(database):
    with duckdb.connect(database, read_only=True) as connection:
        return dict(
            connection.execute("select feature, drift_score from main_drift.drift_features").fetchall()
        )


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted changes are tested too."""
    directory = tmp_path_factory.mktemp("repository")
    for name in run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PACKAGE_DIRECTORY
    ).split("\0"):
        if (PACKAGE_DIRECTORY / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PACKAGE_DIRECTORY / name, directory / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
        run_command(*git, *arguments, cwd=directory)
    return directory


@pytest.fixture
def user_project(tmp_path, repository):
    project = tmp_path / "shop"
    (project / "models").mkdir(parents=True)
    for name, shift in [("train", 0), ("live", 50)]:
        (project / "models" / f"{name}.sql").write_text(ROWS.format(shift=shift))
    monitors = {"sales": {"reference": "ref('train')", "production": "ref('live')"}}
    files = {
        "dbt_project.yml": {"name": "shop", "profile": "shop", "vars": {"drift_monitors": monitors}},
        "profiles.yml": {"shop": {"outputs": {"default": {"type": "duckdb", "path": "shop.duckdb"}}}},
        "packages.yml": {"packages": [{"git": repository.as_uri(), "revision": "main"}]},
    }
    for name, content in files.items():
        (project / name).write_text(json.dumps(content))
    return project


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, repository):
    """Built from the source distribution, so that both are tested."""
    directory = tmp_path_factory.mktemp("wheel")
    pip = create_environment("3.14", directory / "venv") / "pip"
    run_command(pip, "install", "build")
    run_command(pip.with_name("python"), "-m", "build", "--outdir", directory, repository)
    [path] = directory.glob("*.whl")
    return path


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(
            (version, route),
            id=f"python{version}-{route}",
            marks=[pytest.mark.slow, pytest.mark.xdist_group(version)],
        )
        for version in ("3.14", "3.15")
        for route in ("git", "wheel")
    ],
)
def base_scripts(request, tmp_path_factory, repository):
    """The script directory after a `pip install` with no extra."""
    version, route = request.param
    scripts = create_environment(version, tmp_path_factory.mktemp("venv"))
    requirement = f"git+{repository.as_uri()}" if route == "git" else request.getfixturevalue("wheel")
    run_command(scripts / "pip", "install", "--no-compile", requirement)
    return scripts


@pytest.mark.ci
@pytest.mark.xdist_group("3.14")
def test_the_wheel_holds_the_whole_dbt_package(wheel, repository):
    paths = ("dbt_project.yml", "macros", "models", "python_checks", "tests/dbt/*.sql")
    expected = run_command("git", "ls-files", *paths, cwd=repository).split()
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {f"driftline/dbt_package/{name}" for name in expected} <= names
    assert "dbt_driftline/__init__.py" in names
    assert not [name for name in names if "/test_" in name]


def test_a_plain_install_brings_no_dbt(base_scripts):
    assert list_dbt_versions(base_scripts) == {}


def test_compare_works_without_dbt(base_scripts, tmp_path):
    write_files(tmp_path)
    command = [base_scripts / "driftline", "compare", "train.parquet", "live.parquet", "--json"]
    report = json.loads(run_command(*command, cwd=tmp_path))
    assert [row["feature"] for row in report["drifted_features"]] == ["x"]


def test_the_base_dependencies_read_csv_and_excel(base_scripts, tmp_path):
    duckdb.sql(ROWS.format(shift=0)).to_csv(str(tmp_path / "train.csv"))
    duckdb.sql(ROWS.format(shift=50)).df().to_excel(tmp_path / "live.xlsx", index=False)
    command = [base_scripts / "driftline", "compare", "train.csv", "live.xlsx", "--no-adversarial"]
    assert "needs a look" in run_command(*command, cwd=tmp_path)


def test_the_api_works_without_dbt(base_scripts, tmp_path):
    write_files(tmp_path)
    script = """
import driftline, pandas
report = driftline.compare(pandas.read_parquet("train.parquet"), "live.parquet")
print(report.has_alert, len(report.features))
"""
    assert run_command(base_scripts / "python", "-c", script, cwd=tmp_path) == "True 2\n"


def test_demo_report_and_export_work_without_dbt(base_scripts, tmp_path):
    driftline = base_scripts / "driftline"
    result = subprocess.run(
        [driftline, "demo"], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "embedded runner" in result.stderr
    assert "needs a look" in result.stdout
    assert (tmp_path / "driftline-demo/report.html").is_file()
    for command in ("report", "export"):
        run_command(driftline, command, "--database", "driftline-demo/flights.duckdb", cwd=tmp_path)
    assert (tmp_path / "drift_report/report.html").is_file()
    assert (tmp_path / "drift_export/drift_summary.parquet").is_file()


@pytest.mark.slow
@pytest.mark.xdist_group("3.14")
def test_a_plain_install_keeps_an_existing_dbt(tmp_path, wheel):
    scripts = create_environment("3.14", tmp_path / "venv")
    run_command(scripts / "pip", "install", "--no-deps", "--no-compile", "dbt-core<1.12")
    expected = list_dbt_versions(scripts)
    run_command(scripts / "pip", "install", "--no-compile", wheel)
    assert list_dbt_versions(scripts) == expected


def assert_demo_runs_dbt(scripts, directory):
    assert "needs a look" in run_command(scripts / "driftline", "demo", cwd=directory)
    assert (directory / "driftline-demo/target/run_results.json").is_file()
    assert "needs a look" in run_command(scripts / "driftline", "report", cwd=directory / "driftline-demo")


@pytest.mark.slow
@pytest.mark.xdist_group("3.14")
def test_pip_installs_the_dbt_extra_behind_a_mirror_on_python_3_14(tmp_path, wheel, repository):
    """With the minimum version of pydantic, on which the tests of the settings must pass too."""
    dependencies = tomllib.loads((repository / "pyproject.toml").read_text())["project"]["dependencies"]
    [pydantic] = [name.replace(">=", "==") for name in dependencies if name.startswith("pydantic>=")]
    scripts = create_environment("3.14", tmp_path / "venv")
    options = ["--only-binary", "dbt-core-experimental-parser"]
    run_command(scripts / "pip", "install", *options, f"{wheel}[dbt]", pydantic, "pytest", "pytest-xdist")
    assert_demo_runs_dbt(scripts, tmp_path)
    run_command(scripts / "pytest", "--basetemp", tmp_path / "pytest", "tests/unit/config", cwd=repository)


@pytest.mark.slow
@pytest.mark.xdist_group("3.15")
def test_uv_installs_the_dbt_extra_behind_a_mirror_on_python_3_15(tmp_path, wheel):
    """pip refuses dbt on 3.15, which its dependency metricflow excludes."""
    scripts = create_environment("3.15", tmp_path / "venv")
    (tmp_path / "excludes.txt").write_text("dbt-core-experimental-parser\n")
    options = ["--system-certs", "--python", scripts / "python", "--excludes", "excludes.txt"]
    run_command(UV, "pip", "install", *options, f"{wheel}[dbt]", cwd=tmp_path)
    assert_demo_runs_dbt(scripts, tmp_path)


@pytest.mark.ci
def test_a_project_that_names_the_git_url_gets_reports(user_project):
    run_command(DBT, "deps", cwd=user_project)
    run_command(DBT, "build", cwd=user_project)
    assert read_scores(user_project / "shop.duckdb") == pytest.approx({"x": 0.5, "colour": 0})


@pytest.mark.slow
def test_the_clone_is_a_dbt_project(tmp_path, repository):
    clone = tmp_path / "clone"
    run_command("git", "clone", repository, clone)
    write_files(clone)
    monitors = "{drift_monitors: {mine: {reference: train.parquet, production: live.parquet}}}"
    run_command(DBT, "build", "--profiles-dir", "profiles", "--vars", monitors, cwd=clone)
    assert read_scores(clone / "driftline.duckdb") == pytest.approx({"x": 0.5, "colour": 0})
