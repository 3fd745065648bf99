"""The `driftline` entry point, and the parts of its commands that run no model."""

import subprocess
import sys

import pytest

import driftline
from driftline.cli.main import main
from driftline.demo.example import copy_example


def list_imported_packages(code):
    script = f"import sys\n{code}\nprint(*{{name.partition('.')[0] for name in sys.modules}})"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(result.stdout.splitlines()[-1].split())


def test_importing_driftline_imports_nothing_else():
    assert list_imported_packages("import driftline") - list_imported_packages("") == {"driftline"}


def test_help_imports_no_large_library():
    packages = list_imported_packages("from driftline.cli.main import main; main(['compare', '--help'])")
    assert not packages & {"dbt", "duckdb", "jinja2", "numpy", "pandas", "pyarrow", "rich"}


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"driftline {driftline.__version__}\n"


@pytest.mark.parametrize(
    "arguments", [[], ["dbt", "build"], ["compare", "only_one.csv"], ["export", "--format", "xml"]]
)
def test_a_usage_error_exits_with_2(arguments, capsys):
    assert main(arguments) == 2
    assert "Usage: driftline" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "exit_code"),
    [(ValueError(), 2), (EOFError(), 2), (BrokenPipeError(32, ""), 2), (KeyboardInterrupt(), 130)],
)
def test_an_exception_never_has_the_exit_code_of_an_alert(monkeypatch, error, exit_code):
    def raise_error(*arguments):
        raise error

    monkeypatch.setattr("driftline.cli.export.find_location", raise_error)
    assert main(["export"]) == exit_code


def test_without_dbt_report_asks_for_a_database(monkeypatch, capsys):
    monkeypatch.setattr("driftline.cli.location.is_dbt_installed", lambda: False)
    assert main(["report"]) == 2
    assert "Pass --database FILE" in capsys.readouterr().err


def test_demo_refuses_a_directory_with_other_files(tmp_path, capsys):
    (tmp_path / "dbt_project.yml").write_text("mine")
    assert main(["demo", str(tmp_path)]) == 2
    assert "already holds other files" in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["dbt_project.yml"]


def test_edits_to_an_earlier_demo_are_kept(tmp_path):
    copy_example(tmp_path)
    (tmp_path / "models" / "departures.sql").write_text("mine")
    copy_example(tmp_path)
    assert (tmp_path / "models" / "departures.sql").read_text() == "mine"
