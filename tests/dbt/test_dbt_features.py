"""dbt's own features: retry, state, defer, clone, selection, variables and profile settings."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from feeds import DAILY, ONE_TO_FOUR, make_feed, read_scores
from project import assert_same_reports

from driftline.reporting.tables import REPORT_TABLES

pytestmark = pytest.mark.slow

AS_OF = {"as_of": "2024-03-03"}
SCORES = {1: 0.5, 2: 0.75}


@pytest.fixture
def monitors(dbt_project):
    return dbt_project.load_monitors({"m": (ONE_TO_FOUR, make_feed({1: [1, 2], 2: [1]}))}, **DAILY)


def test_retry_runs_a_monitor_whose_typo_is_fixed(dbt_project, monitors):
    dbt_project.write("models/served.sql", "select * from m_p")
    monitors["typo"] = monitors["m"] | {"production": "ref('served')", "features": ["xx"]}
    dbt_project.write_project(vars={"drift_monitors": monitors})
    output = dbt_project.run(None, "build", succeeds=False, **AS_OF)
    assert "monitor 'typo'" in output and "unexpected cycles" not in output
    monitors["typo"]["features"] = ["x"]
    dbt_project.write_project(vars={"drift_monitors": monitors})
    dbt_project.run(None, "retry")
    assert read_scores(dbt_project, "typo") == read_scores(dbt_project, "m") == SCORES
    assert dbt_project.read_report("drift_runs").query("monitor == 'typo'")["status"].tolist() == [
        "error",
        "ok",
    ]


def test_state_defer_and_clone(dbt_project, monitors):
    dbt_project.write("vars.yml", yaml.safe_dump({"vars": {"drift_monitors": monitors}}))
    dbt_project.run(None, **AS_OF)
    state = ["--state", str(shutil.copytree(dbt_project.path / "target", dbt_project.path / "state"))]
    assert "Nothing to do" in dbt_project.run(None, "run", "--select", "state:modified+", *state, **AS_OF)

    before, other_target = dbt_project.read_reports(without=[]), ["--target", "ci"]
    output = dbt_project.run(
        None, "run", "-s", "drift_features", "--defer", *state, *other_target, succeeds=False
    )
    assert "--select tag:driftline" in output
    dbt_project.run(None, "clone", *state, *other_target)

    monitors["m"] |= {"ks_alpha": 0.5, "reference": "main.m_r"}
    dbt_project.write("vars.yml", yaml.safe_dump({"vars": {"drift_monitors": monitors}}))
    dbt_project.run(None, "build", "--select", "state:modified+", *state, *other_target, as_of="2024-03-04")
    cloned = dbt_project.query("select threshold from ci_drift.drift_features order by window_end")
    assert cloned["threshold"].tolist() == [0.05, 0.05, 0.5]
    assert_same_reports(before, dbt_project.read_reports(without=[]))


def test_a_partial_selection_after_an_unfinished_rebuild_changes_nothing(dbt_project, monitors):
    dbt_project.run(monitors, **AS_OF)
    before = dbt_project.read_reports(without=[])
    dbt_project.load(m_p=make_feed({2: [1]}))
    dbt_project.run(monitors, "run", "--select", "+int_drift__summaries", drift_rebuild=["m"], **AS_OF)
    output = dbt_project.run(monitors, "run", "--select", "drift_features+", succeeds=False, **AS_OF)
    assert "--select tag:driftline" in output
    assert_same_reports(before, dbt_project.read_reports(without=[]))


def test_an_unchanged_reference_is_not_summarised_again(dbt_project, monitors):
    scan_counts = []
    for as_of in ("2024-03-02", "2024-03-03"):
        dbt_project.run(monitors, as_of=as_of)
        files = (
            next(dbt_project.path.glob(f"target/run/**/int_drift__reference_{name}.py"))
            for name in ("cells", "sample")
        )
        scan_counts.append([file.read_text().count('"m_r"') for file in files])
    assert scan_counts == [[1, 1], [0, 0]]


def test_drift_only_drops_the_other_monitors_dependencies(dbt_project, monitors):
    dbt_project.write("models/broken.sql", "select null::int as x")
    tests = {"models": [{"name": "broken", "columns": [{"name": "x", "data_tests": ["not_null"]}]}]}
    dbt_project.write("models/broken.yml", yaml.safe_dump(tests))
    monitors["other"] = {"reference": "m_r", "production": "ref('broken')"}
    assert "ERROR=1 SKIP=0" in dbt_project.run(monitors, "build", drift_only=["m"], succeeds=False, **AS_OF)
    assert read_scores(dbt_project, "m") == SCORES


def test_monitors_scoped_to_the_package_work_with_a_gate(dbt_project, monitors):
    dbt_project.load(
        m_r=pd.DataFrame({"x": [1, 2, 3, 4] * 100}), m_p=make_feed(dict.fromkeys((1, 2), [1, 2, 3, 4] * 100))
    )
    dbt_project.write("models/served.sql", "select * from m_p")
    gate = {
        "driftline.no_drift_alerts": {
            "name": "gate",
            "arguments": {"monitor": "m", "min_severity": "critical"},
        }
    }
    dbt_project.write(
        "models/gate.yml", yaml.safe_dump({"models": [{"name": "served", "data_tests": [gate]}]})
    )
    dbt_project.write_project(vars={"driftline": {"drift_monitors": monitors}})
    assert "PASS gate" in dbt_project.run(None, "build", **AS_OF)
    assert read_scores(dbt_project, "m") == {1: 0, 2: 0}


def test_monitors_scoped_to_the_project_are_refused_with_the_fix(dbt_project, monitors):
    dbt_project.write_project(vars={"shop": {"drift_monitors": monitors}})
    assert "Move it directly under `vars:`" in dbt_project.run(None, "parse", succeeds=False)


def test_an_unknown_monitor_in_a_run_variable(dbt_project, monitors):
    assert "Did you mean 'm'" in dbt_project.run(monitors, "parse", succeeds=False, drift_rebuild=["mm"])


def test_the_profiles_file_search_path_is_kept(dbt_project, monitors, tmp_path):
    pd.DataFrame(ONE_TO_FOUR).to_parquet(tmp_path / "training.parquet")
    dbt_project.write_profile(settings={"file_search_path": str(tmp_path)})
    dbt_project.write("models/training.sql", "select * from 'training.parquet'")
    sides = {"path": "training.parquet", "view": "ref('training')"}
    dbt_project.run({name: monitors["m"] | {"reference": side} for name, side in sides.items()}, **AS_OF)
    assert read_scores(dbt_project, "path") == read_scores(dbt_project, "view") == SCORES


def test_another_version_of_the_python_package_is_refused(dbt_project, monitors):
    dbt_project.write(
        "macros/host.sql", "{% macro check() %}{{ adapter.get_driftline_host(context, '9') }}{% endmacro %}"
    )
    output = dbt_project.run(monitors, "run-operation", "check", succeeds=False)
    assert "pip install ./dbt_packages/driftline" in output and "Traceback" not in output


def test_a_missing_python_package_is_explained(dbt_project, monitors):
    # dbt finds this empty module before the plugin.
    dbt_project.write("shadow/dbt_driftline.py", "")
    command = [
        sys.executable,
        "-c",
        "from dbt.cli.main import cli; cli()",
        "parse",
        "--vars",
        json.dumps({"drift_monitors": monitors}),
    ]
    environment = os.environ | {"PYTHONPATH": "shadow", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    result = subprocess.run(command, cwd=dbt_project.path, env=environment, capture_output=True, text=True)
    assert result.returncode and "pip install ./dbt_packages/driftline" in result.stdout
    assert "Traceback" not in result.stdout + result.stderr


def test_docs_show_only_the_reports_and_the_public_macros(dbt_project, monitors):
    dbt_project.run(monitors, "parse")
    manifest = json.loads((dbt_project.path / "target/manifest.json").read_text())
    models, macros = (
        [
            node
            for node_id, node in manifest[section].items()
            if node_id.startswith(prefix) and node["docs"]["show"]
        ]
        for section, prefix in (("nodes", "model.driftline."), ("macros", "macro.driftline."))
    )
    assert {model["name"] for model in models} == set(REPORT_TABLES)
    assert {macro["name"] for macro in macros} == {
        "tvd",
        "js_distance",
        "psi",
        "drift_share",
        "test_no_drift_alerts",
    }
    assert all(node["description"] for node in models + macros)
