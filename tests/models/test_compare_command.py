"""`driftline compare`, from arguments to output and exit code."""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from driftline.cli.main import main

pytestmark = pytest.mark.ci

FILES = ("train.parquet", "live.parquet")


def draw_rows(row_count, seed, shift=0.0):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": generator.normal(40, 10, row_count).round(2),
            "income": generator.normal(50 + shift, 10, row_count).round(2),
            "colour": generator.choice(["red", "blue"], row_count),
        }
    )


def draw_daily_rows(day_count, seed, start="2024-03-01"):
    days = pd.date_range(start, periods=day_count).repeat(600)
    return draw_rows(len(days), seed).assign(ts=days)


def write_files(reference, production):
    for frame, path in zip((reference, production), FILES, strict=True):
        frame.to_parquet(path)


def write_sqlite(frame, path, table):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql(table, connection, index=False)


@pytest.fixture
def run_compare(tmp_path, monkeypatch, capsys):
    """Runs in tmp_path, and asserts that no temporary copy of the data outlives the command."""
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    monkeypatch.setenv("DBT_TARGET", "meant_for_another_project")
    (tmp_path / ".env").write_text("DBT_PROFILE=meant_for_another_project\n")

    def run(*arguments):
        exit_code = main(["compare", *arguments])
        assert not list(temporary_directory.iterdir())
        return exit_code, *capsys.readouterr()

    return run


def test_a_shifted_column_is_ranked_first_and_fails_ci(run_compare):
    draw_rows(1000, 1).assign(note="a").to_csv("train.csv", index=False)
    draw_rows(1000, 2, shift=10).assign(note="b").to_csv("test.csv", index=False)
    exit_code, out, err = run_compare("train.csv", "test.csv", "--fail-on-alert", "--exclude", "note")
    lines = [line.split() for line in out.splitlines()]
    header = next(index for index, line in enumerate(lines) if line[:2] == ["feature", "verdict"])
    assert exit_code == 1
    assert lines[header + 1][:3] == ["income", "alert", "KS"]
    assert {line[0] for line in lines[header + 2 : header + 4]} == {"age", "colour"}
    assert "dbt" not in out + err


@pytest.mark.parametrize("options", [[], ["--full-json"]])
def test_no_output_refers_to_a_report_table(run_compare, tmp_path, options):
    write_files(draw_rows(1000, 1), draw_rows(1000, 2, shift=15).assign(colour="green"))
    _, out, _ = run_compare(*FILES, "--html", "a.html", *options)
    page = (tmp_path / "a.html").read_text()
    assert "income" in page
    assert not re.search(r"drift_(distributions|drivers|segments|features|alerts|columns)", out + page)


def test_the_page_names_its_files(run_compare, tmp_path):
    write_files(draw_rows(500, 1), draw_rows(500, 2))
    run_compare(*FILES, "--html", "a.html", "--no-adversarial", "--reference-where", "age > 21")
    page = (tmp_path / "a.html").read_text()
    assert "<title>Drift report: live.parquet against train.parquet (filtered)</title>" in page
    assert "Compares live.parquet with train.parquet (filtered)." in page


def test_json_is_alone_on_stdout_and_user_data_is_not_rendered(run_compare):
    name = "it's {{ 1 / 0 }}"
    reference, production = (
        frame.rename(columns={"income": name}).assign(**{"{% if": 1})
        for frame in (draw_rows(500, 1), draw_rows(500, 2, 10))
    )
    reference_path = "it's {{ x }} [1].parquet"
    reference.to_parquet(reference_path)
    production.rename(columns={"age": "AGE"}).to_csv("größe.csv", index=False, sep=";", decimal=",")
    exit_code, out, _ = run_compare(reference_path, "größe.csv", "--json", "--exclude", "{% if")
    report = json.loads(out)
    scores = {row["feature"]: row["drift_score"] for row in report["drifted_features"]}
    assert exit_code == 0
    assert report["total_features_checked"] == 3
    assert scores[name] == pytest.approx(ks_2samp(reference[name], production[name]).statistic, abs=1e-6)


def test_full_json_has_the_alerts(run_compare):
    write_files(draw_rows(1000, 1), draw_rows(1000, 2, shift=10))
    report = json.loads(run_compare(*FILES, "--full-json", "--no-adversarial")[1])
    assert report["has_alert"] is True
    assert [(alert["feature"], alert["kind"]) for alert in report["alerts"]] == [("income", "drift")]


@pytest.fixture
def sqlite_log(run_compare):
    """Three weeks, of which the first is shifted."""
    draw_rows(3000, 1).to_parquet("train.parquet")
    log = pd.concat([draw_rows(700, 2, shift=10), draw_rows(1400, 3)])
    log["at"] = pd.date_range("2015-03-04", periods=2100, freq="864s").strftime("%Y-%m-%dT%H:%M:%S")
    write_sqlite(log, "app.db", "predictions")
    return "train.parquet", "app.db:predictions", "--time-column", "AT", "--no-adversarial"


def test_an_alert_in_an_earlier_window_fails_ci(run_compare, sqlite_log):
    exit_code, out, _ = run_compare(*sqlite_log, "--fail-on-alert")
    assert exit_code == 1
    assert out.startswith("production needs a look: 1 of 3 windows alert, on income.")
    assert "2015-03-04 to 2015-03-10: 700 rows" in out
    assert "1 of 3 windows alert: 2015-03-04 to 2015-03-10." in out


def test_start_limits_the_verdict_and_the_omitted_rows_are_counted(run_compare, sqlite_log):
    exit_code, out, _ = run_compare(*sqlite_log, "--fail-on-alert", "--start", "2015-03-11")
    assert exit_code == 0
    assert "2015-03-18 to 2015-03-24: 700 rows" in out
    assert "omits 700 of 2,100 production rows" in out


def test_json_describes_the_newest_window(run_compare, sqlite_log):
    report = json.loads(run_compare(*sqlite_log, "--json")[1])
    assert all(row["drift_score"] < 0.1 for row in report["drifted_features"])


def test_a_fault_on_all_but_the_last_day_fails_ci(run_compare):
    production = draw_daily_rows(30, 2)
    production.loc[production["ts"] < "2024-03-30", "income"] *= 100
    write_files(draw_rows(6000, 1), production)
    exit_code, out, _ = run_compare(*FILES, "--time-column", "ts", "--no-adversarial", "--fail-on-alert")
    assert exit_code == 1
    assert "29 of 30 windows alert" in out


@pytest.mark.parametrize("stray_date", ["1970-01-01", "2099-12-31"])
def test_a_stray_date_is_counted_and_does_not_stretch_the_windows(run_compare, stray_date):
    production = draw_daily_rows(10, 2)
    production.loc[0, "ts"] = pd.Timestamp(stray_date)
    write_files(draw_rows(6000, 1), production)
    report = json.loads(run_compare(*FILES, "--time-column", "ts", "--no-adversarial", "--full-json")[1])
    assert [(row["production_rows"], row["undated_rows"]) for row in report["summary"]] == [(599, 1)] + [
        (600, 1)
    ] * 9
    assert report["has_alert"] is False


@pytest.mark.parametrize(
    ("options", "expected"), [([], 1), (["--exclude", "income"], 0), (["--target-column", "income"], 0)]
)
def test_a_feature_that_production_lacks_alerts(run_compare, options, expected):
    write_files(draw_rows(1000, 1), draw_rows(1000, 2).drop(columns="income"))
    assert run_compare(*FILES, "--fail-on-alert", "--no-adversarial", *options)[0] == expected


def test_a_stray_word_does_not_hide_a_numeric_fault(run_compare):
    reference = draw_rows(6000, 1).astype({"income": object})
    reference.loc[3000, "income"] = "unknown"
    reference.to_csv("train.csv", index=False)
    draw_rows(1000, 2).eval("income = income * 100").to_csv("test.csv", index=False)
    exit_code, out, _ = run_compare("train.csv", "test.csv", "--fail-on-alert", "--no-adversarial")
    assert exit_code == 1
    assert "on income" in out.splitlines()[0]


def test_dates_with_month_names_are_not_a_feature(run_compare):
    for path, seed, start in [("train.csv", 1, "2024-03-01"), ("test.csv", 2, "2024-04-01")]:
        draw_daily_rows(3, seed, start).to_csv(path, index=False, date_format="%d %b %Y")
    assert run_compare("train.csv", "test.csv", "--fail-on-alert")[0] == 0


def test_an_alert_suggests_a_date_column_of_both_sides(run_compare):
    write_files(draw_daily_rows(2, 1), draw_daily_rows(1, 2, "2024-04-01").eval("income = income + 10"))
    assert "--time-column ts" in " ".join(run_compare(*FILES, "--no-adversarial")[1].split())


def test_options_override_the_config_file(run_compare, tmp_path):
    write_files(draw_rows(500, 1), draw_rows(500, 2))
    (tmp_path / "drift.yml").write_text("adversarial: false\nexclude: [age]\ndrift_share_threshold: 0.25\n")
    report = json.loads(run_compare(*FILES, "--config", "drift.yml", "--exclude", "colour", "--full-json")[1])
    assert [row["feature"] for row in report["features"]] == ["age", "income"]
    assert report["summary"][0]["drift_share_threshold"] == 0.25


def test_no_verdict_does_not_pass_ci(run_compare):
    draw_rows(10, 1).to_parquet("few.parquet")
    exit_code, _, err = run_compare("few.parquet", "few.parquet", "--fail-on-alert")
    assert exit_code == 2
    assert "is unchecked" in err and "fewer than min_rows rows" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "There is no file absent.csv."),
        (["empty"], "empty is a directory"),
        (["app.db"], "Name a table, as in app.db:a. It has: a, b."),
        (["app.db:c"], "app.db has no table c. It has: a, b."),
        (["train.parquet:a"], "is not a DuckDB or SQLite file"),
        (["train.parquet", "--html", "train.parquet"], "ends in .html"),
        (
            ["unclear.csv"],
            'unclear.csv, line 2: column "age" holds numbers like #,###, so its decimal mark is unclear.',
        ),
        (["train.parquet", "--time-column", "colour"], "time_column colour holds values like 'blue'"),
        (["train.parquet", "--time-column", "absent"], "It has: age, income, colour."),
        (["train.parquet", "--window", "soon"], "window must be a number of hours"),
        (["train.parquet", "--exclude", "incme"], "incme"),
        (["train.parquet", "--config", "absent.yml"], "Cannot read --config absent.yml"),
        (["train.parquet", "--config", "unclear.csv"], "must map monitor keys to values"),
    ],
)
def test_an_error_is_one_plain_message(run_compare, tmp_path, arguments, message):
    draw_rows(100, 1).to_parquet("train.parquet")
    for table in "ab":
        write_sqlite(draw_rows(1, 1), "app.db", table)
    (tmp_path / "unclear.csv").write_text("age;colour\n1,234;red\n")
    (tmp_path / "empty").mkdir()
    exit_code, out, err = run_compare("train.parquet", *arguments)
    assert (exit_code, out) == (2, "")
    assert message in err.splitlines()[-1]
    assert "Error" not in err


@pytest.mark.parametrize(("table", "row_count"), [("S.log", 100), ("log", 200), ("main.log", 200)])
def test_a_duckdb_table_is_found_in_any_schema(run_compare, table, row_count):
    with duckdb.connect("app.db") as connection:
        connection.execute("create schema s; create table s.log as select i % 7 as x from range(100) t(i)")
        connection.execute("create view log as select i % 7 as x from range(200) t(i)")
    assert (
        f"\n{row_count} rows against 100"
        in run_compare("app.db:s.log", f"app.db:{table}", "--no-adversarial")[1]
    )


def test_parquet_files_need_neither_dbt_nor_plotly(run_compare):
    write_files(draw_rows(500, 1), draw_rows(500, 2))
    script = """
import sys
from driftline.cli.main import main
assert main(sys.argv[1:]) == 0
assert not {"dbt", "plotly"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, "compare", *FILES, "--no-adversarial"], check=True)
