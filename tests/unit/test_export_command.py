"""`driftline export`."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from feeds import DAILY, ONE_TO_FOUR, make_feed
from report_tables import ADDED_TABLES, CONTRACTS, ReportTables, build_drifted_sales

from driftline.cli.main import main


@pytest.fixture
def database(tmp_path):
    reports = build_drifted_sales().add_row("drift_incidents", incident_id="1", status="open")
    path = reports.save(tmp_path / "it's a warehouse.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute("create schema main_drift_work")
        connection.execute("create table main_drift_work.drift_samples as select 'secret' as name")
        connection.execute("create table main_drift.drift_notes as select 'secret' as name")
    return path


def run_export(database, output, *options):
    return main(["export", "--database", str(database), "--output", str(output), *options])


def run_query(path, query):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(query).fetchall()


def list_documented_queries():
    page = (Path(__file__).parents[2] / "docs/dashboards.md").read_text(encoding="utf-8")
    return re.findall(r"```sql\n(.*?)```", page, re.DOTALL)


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
def test_files_are_the_report_tables_and_nothing_else(database, tmp_path, file_format):
    assert run_export(database, tmp_path / "o'ut", "--format", file_format) == 0
    assert {file.name for file in (tmp_path / "o'ut").iterdir()} == {f"{t}.{file_format}" for t in CONTRACTS}


def test_parquet_keeps_every_row_and_value(database, tmp_path):
    run_export(database, tmp_path / "out")
    for table in CONTRACTS:
        exported = duckdb.read_parquet(str(tmp_path / "out" / f"{table}.parquet")).fetchall()
        assert exported == run_query(database, f"from main_drift.{table}")


def test_duckdb_copy_has_the_report_tables_and_nothing_else(database, tmp_path):
    copy = tmp_path / "bi" / "reports.duckdb"
    assert run_export(database, copy) == 0
    assert list(copy.parent.iterdir()) == [copy]
    assert set(run_query(copy, "select schema_name, table_name from duckdb_tables()")) == {
        ("main", table) for table in CONTRACTS
    }
    assert run_query(copy, "from drift_features") == run_query(database, "from main_drift.drift_features")


def test_the_documented_queries_return_rows_from_an_export(database, tmp_path):
    run_export(database, tmp_path / "copy.duckdb")
    queries = list_documented_queries()
    assert queries
    assert [query for query in queries if not run_query(tmp_path / "copy.duckdb", query)] == []


def test_the_documented_count_takes_each_row_of_rolling_windows_once(project):
    feed = make_feed({day: range(day) for day in range(1, 10)})
    settings = DAILY | {"window": "3 days", "every": "1 day"}
    project.run(project.load_monitors({"m": (ONE_TO_FOUR, feed)}, **settings), as_of="2024-03-10")
    assert project.read_report("drift_summary")["production_rows"].sum() > 2 * len(feed)
    [query] = [query for query in list_documented_queries() if "disjoint_windows" in query]
    assert project.query(f"use main_drift; {query}")["row_count"].item() == len(feed)


def test_a_copy_is_replaced_while_a_reader_holds_it(database, tmp_path):
    copy = tmp_path / "copy.duckdb"
    run_export(ReportTables().add_window().save(tmp_path / "old.duckdb"), copy)
    with duckdb.connect(copy, read_only=True) as reader:
        code = "import sys; from driftline.cli.main import main; sys.exit(main())"
        subprocess.run([sys.executable, "-c", code, "export", "--database", database, "-o", copy], check=True)
        assert reader.execute("select count(*) from drift_summary").fetchall() == [(1,)]
    assert run_query(copy, "select count(*) from drift_summary") == [(3,)]


def test_a_failure_midway_leaves_the_old_export(database, tmp_path, capsys):
    out = tmp_path / "out"
    run_export(ReportTables().add_window().save(tmp_path / "old.duckdb"), out, "--format", "csv")
    before = {file: file.read_bytes() for file in out.iterdir()}
    with duckdb.connect(database) as connection:
        # The last table to be written, with no text column for the formula guard to work on.
        connection.execute("create or replace table main_drift.drift_weights as select 1 as weight")
    assert run_export(database, out, "--format", "csv") == 2
    assert "Cannot export" in capsys.readouterr().err
    assert {file: file.read_bytes() for file in out.iterdir()} == before


def test_csv_text_cannot_become_a_formula_and_numbers_stay_numbers(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\rx", "  =1", "=1\n+1", "-1\n=1", "-5 to 3"]
    safe_values = ["-5", "-0.25", "-1e-3", "O'Brien", 'a"b', "a,b", "{{ x }}", "<b>", "1-1", "größe", ""]
    reports = ReportTables().add_window().add_bins("=name", formulas + safe_values)
    reports.add_row("drift_drivers", feature="price", importance=-0.002)
    run_export(reports.save(tmp_path / "db.duckdb"), tmp_path / "out", "--format", "csv")

    def read_csv_rows(table):
        with open(tmp_path / "out" / f"{table}.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    assert [row["bin"] for row in read_csv_rows("drift_distributions")] == [
        f"'{text}" for text in formulas
    ] + safe_values
    assert {row["feature"] for row in read_csv_rows("drift_distributions")} == {"'=name"}
    assert read_csv_rows("drift_drivers")[0]["importance"] == "-0.002"


def test_the_source_is_never_overwritten(database, capsys):
    before = database.read_bytes()
    assert run_export(database, database) == 2
    assert "is the database being exported" in capsys.readouterr().err
    assert database.read_bytes() == before


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("reports.csv", ["--format", "csv"], "must be a directory"),
        (".", ["--format", "duckdb"], "is a directory"),
    ],
)
def test_an_invalid_kind_of_output_is_explained(database, tmp_path, capsys, output, options, message):
    assert run_export(database, tmp_path / output, *options) == 2
    assert message in capsys.readouterr().err


def test_a_database_of_the_first_release_is_exported(tmp_path):
    database = build_drifted_sales().save(tmp_path / "db.duckdb", without=ADDED_TABLES)
    assert run_export(database, tmp_path / "out") == 0
    assert {file.stem for file in (tmp_path / "out").iterdir()} == set(CONTRACTS) - set(ADDED_TABLES)
