"""`driftline demo` and the flights example."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from project import RUN_COLUMNS

from driftline.demo.embedded_build import build_example
from driftline.demo.example import copy_example
from driftline.package_files import PACKAGE_DIRECTORY
from driftline.reporting.tables import REPORT_TABLES

pytestmark = pytest.mark.ci


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    (directory / ".env").write_text("DBT_TARGET=prod\n")
    result = subprocess.run(
        [Path(sys.executable).with_name("driftline"), "demo"],
        cwd=directory,
        env=os.environ | {"DBT_PROFILE": "another_project"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return directory / "driftline-demo", result.stdout


def run_query(demo, sql):
    with duckdb.connect(demo[0] / "flights.duckdb", read_only=True) as connection:
        return connection.execute("use main_drift").execute(sql).fetchall()


def test_the_demo_prints_its_findings_and_where_they_are(demo):
    directory, printed = demo
    assert "flights_with_planted_fault needs a look" in printed
    assert "flights has 1 accepted incident, on carrier" in printed
    assert "driftline-demo/flights.duckdb" in printed
    assert "flights_with_planted_fault" in (directory / "report.html").read_text()


def test_the_planted_fault_is_traced_to_its_airport_and_week(demo):
    assert run_query(
        demo,
        """select segment_value, min(window_start)::date::text from drift_segments
           where monitor = 'flights_with_planted_fault' and feature = 'distance' and alert group by all""",
    ) == [("LGA", "2013-11-04")]


def test_the_planted_delay_alerts_although_labels_are_incomplete_and_is_traced_to_its_airport(demo):
    is_faulty = "monitor = 'flights_with_planted_fault'"
    assert run_query(
        demo,
        f"""select window_start::date::text, severity from drift_alerts
            where {is_faulty} and kind = 'performance' and segment_value is null order by 1""",
    ) == [("2013-10-28", "warning"), ("2013-11-04", "warning"), ("2013-11-11", "critical")]
    assert run_query(
        demo,
        f"""select segment_value, is_provisional from drift_segment_performance
            where {is_faulty} and metric = 'mae' and window_end = '2013-11-18' and is_worse""",
    ) == [("EWR", True)]


def test_the_real_flights_show_error_splits_and_weights(demo):
    [(realized,)] = run_query(
        demo,
        """select realized_value from drift_performance
           where monitor = 'flights' and metric = 'mae' and window_start = '2013-07-01'""",
    )
    [(expected,)] = run_query(
        demo,
        """select avg(abs(arr_delay - predicted_arr_delay)) from main.prediction_log
           where scheduled_at < '2013-07-08'""",
    )
    assert realized == pytest.approx(expected)
    assert run_query(demo, "select count(*), count_if(is_recommended) from drift_splits") == [(4, 1)]
    assert run_query(demo, "select count(*) from drift_weights") == run_query(
        demo, "select count(*) from main.training_set"
    )


def test_the_forecast_is_built_behind_the_gate(demo):
    results = json.loads((demo[0] / "target" / "run_results.json").read_text())["results"]
    order = [result["unique_id"] for result in results]
    [gate] = [name for name in order if "no_drift_alerts" in name]
    assert order.index(gate) < order.index("model.flights.delay_forecast")
    assert run_query(demo, "select count(*) > 500 from main.delay_forecast") == [(True,)]


@pytest.mark.parametrize("page", ["README.md", "docs/reports.md", "docs/investigation.md"])
def test_the_documented_queries_find_rows(demo, page):
    queries = re.findall(r"```sql\n(.*?)```", (PACKAGE_DIRECTORY / page).read_text(), re.DOTALL)
    assert queries
    for sql in queries:
        assert run_query(demo, sql.replace("from training_set", "from main.training_set")), sql


@pytest.mark.slow
def test_the_embedded_runner_builds_the_same_reports(demo, tmp_path):
    copy_example(tmp_path)
    build_example(tmp_path, warn=pytest.fail, report_progress=lambda step, step_count: None)

    def read_table(directory, table):
        with duckdb.connect(directory / "flights.duckdb", read_only=True) as connection:
            columns = f"columns(lambda name: name not in {RUN_COLUMNS})"
            return connection.execute(f"select {columns} from main_drift.{table} order by all").df()

    for table in REPORT_TABLES:
        pd.testing.assert_frame_equal(read_table(tmp_path, table), read_table(demo[0], table), obj=table)
