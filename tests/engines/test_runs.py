"""Sequences of runs, kills, gates and refusals."""

import re
import shutil
from concurrent.futures.process import BrokenProcessPool

import pytest
import yaml
from feeds import DAILY, make_feed, read_scores
from host_actions import Interrupter, Killer, RowCounter, run_while_locked, set_variable
from hosted import HostedProject
from notification_servers import start_webhook_server
from project import HISTORY_TABLES, EmbeddedProject, assert_same_reports

FOUR = {"x": [1, 2, 3, 4]}
# Against four reference rows no check could fail, so no gate would pass.
LARGE_REFERENCE = {"x": [1, 2, 3, 4] * 100}
FIRST = make_feed({1: [1, 2], 2: [1, 2], 3: [1, 2]})
LATER = {
    "late_p": make_feed({1: [1, 2, 3, 4], 2: [1, 2], 3: [1, 2], 4: [1, 2, 3, 4]}),
    "trimmed_p": make_feed({3: [1, 2], 4: [None, None]}).astype({"x": "Int64"}),
}
SCORES = ["drift_features", "drift_distributions", "drift_alerts"]


def add_gate(project, monitor):
    table = "{{ config(materialized='table') }}"
    project.write(f"models/{monitor}_served.sql", table + " select 1 as x")
    waiting = "\n-- depends_on: {{ ref('drift_latest') }}\n"
    project.write(
        f"models/{monitor}_scored.sql", table + waiting + f"select * from {{{{ ref('{monitor}_served') }}}}"
    )
    gate = {"driftline.no_drift_alerts": {"name": f"{monitor}_gate", "arguments": {"monitor": monitor}}}
    models = [{"name": f"{monitor}_served", "data_tests": [gate]}]
    project.write(f"models/{monitor}.yml", yaml.safe_dump({"models": models}))


def test_history_and_gates(host, tmp_path, tmp_path_factory):
    project, duck = HostedProject(tmp_path, host), EmbeddedProject(tmp_path_factory.mktemp("duckdb"))
    for each in (project, duck):
        monitors = each.load_monitors(
            dict.fromkeys(["late", "trimmed", "removed"], (LARGE_REFERENCE, FIRST)), **DAILY
        )
        each.run(monitors, as_of="2024-03-04")
    first = project.read_reports()

    project.run(monitors, as_of="2024-03-04")
    assert set(project.query("select computed_at from drift_summary").nunique()) == {1}

    # A setting that changes no score makes the newest window be stored again.
    rescored = {name: monitor | {"lookback": "30 days"} for name, monitor in monitors.items()}
    project.run(rescored, as_of="2024-03-04", watcher=RowCounter())
    counts = {(name, count) for name, count in project.watcher.counts if name in first}
    assert "drift_summary" in dict(counts) and counts <= {(name, len(rows)) for name, rows in first.items()}
    assert_same_reports(first, project.read_reports())
    assert set(project.query("select computed_at from drift_summary").nunique()) == {2}

    del monitors["removed"]
    project.load(**LATER)
    while_caching = Interrupter(r"(delete from|insert overwrite directory) \S*drift_reference_cache")
    assert "interrupted" in project.run(monitors, as_of="2024-03-05", watcher=while_caching, succeeds=False)
    with pytest.raises(BrokenProcessPool):
        project.run(
            monitors,
            as_of="2024-03-05",
            # PostgreSQL has committed a report once its statement returns, and Spark has not.
            watcher=Killer(r"delete from \S*drift_features|insert overwrite directory \S*drift_summary"),
        )
    host.stop()
    host.start()
    assert_same_reports({"drift_summary": first["drift_summary"]}, project.read_reports())
    assert read_scores(project, "late")[1] == 0

    for each in (project, duck):
        each.load(late_r=LARGE_REFERENCE, trimmed_r=LARGE_REFERENCE, **LATER)
    duck.run(monitors, as_of="2024-03-05")
    # As an earlier release might have left it.
    project.execute("drop table main_drift.drift_splits")
    project.execute(
        """create table main_drift.drift_splits as
           select 'old' as monitor, max(computed_at) as computed_at from main_drift.drift_summary"""
    )
    add_gate(project, "trimmed")
    output = project.run(monitors, "build", "--full-refresh", as_of="2024-03-05", succeeds=False)
    assert re.search(r"FAIL \d trimmed_gate", output) and "SKIP relation main.trimmed_scored" in output
    assert_same_reports(*(each.read_reports(names=["drift_incidents"]) for each in (duck, project)))
    assert (
        "the test trimmed_gate does not pass\n  [critical] trimmed, since 2024-03-04: x is missing" in output
    )
    assert read_scores(project, "late") == {1: 0, 2: 0.5, 3: 0.5, 4: 0}
    assert read_scores(project, "trimmed") == {1: 0.5, 2: 0.5, 3: 0.5, 4: -1}
    assert read_scores(project, "removed") == {1: 0.5, 2: 0.5, 3: 0.5}
    assert_same_reports(
        {name: duck.read_report(name).drop(columns="computed_at") for name in SCORES}, project.read_reports()
    )
    splits = project.read_report("drift_splits")
    assert splits["monitor"].tolist() == ["old"] and set(splits) == set(duck.read_report("drift_splits"))
    stamps = " union ".join(f"select monitor, window_end, computed_at from {name}" for name in HISTORY_TABLES)
    assert len(project.query(stamps)) == len(project.read_report("drift_summary")) == 11

    last = project.read_reports(without=[])
    project.run(monitors, "run", "--empty", "--select", "package:driftline")
    project.run(monitors, "docs", "generate")
    assert_same_reports(last, project.read_reports(without=[]))

    add_gate(project, "late")
    assert "PASS late_gate" in project.run(monitors, "test", "--select", "late_gate", as_of="2024-03-05")
    assert "FAIL 1 late_gate" in project.run(monitors, "test", "--select", "late_gate", succeeds=False)


def test_failures_name_their_cause_and_spare_the_other_monitors(host, tmp_path):
    project = HostedProject(tmp_path, host)
    assert "`dbt build` writes them" in project.run_command("report", succeeds=False)
    people = {"x": [1, 2, 3, 4], "who": ["zqx"] * 4}
    valid = project.load_monitors({"valid": (people, people)}, adversarial=False, min_rows=1)["valid"]
    monitors = {
        "absent": valid | {"production": "absent"},
        "file": valid | {"production": "served.parquet"},
        "unreadable": valid
        | {
            "production_where": "cast(who as integer) > 0"
            if host.name == "postgres"
            else "raise_error(concat('Not ', quote(who))) is null"
        },
        "valid": valid,
    }
    output = project.run(monitors, succeeds=False)
    assert (
        "'absent': production cannot be read" in output and "Only DuckDB reads a file by its path" in output
    )
    assert "'unreadable': reading reference or production failed" in output and "zqx" not in output
    assert project.read_report("drift_runs")["status"].tolist() == ["error", "error", "error", "ok"]
    with start_webhook_server() as webhook:
        for _ in range(2):
            project.run_command("notify", webhook.url)
        [title] = webhook.take_titles()
        assert title == "Driftline: 3 incidents opened in absent, file and unreadable"
    assert "zqx" in set(project.read_report("drift_distributions")["bin"])

    project.run({"valid": valid}, as_of="2024-04-02", drift_redact={"valid": ["who"]})
    bins = project.execute("select bin from main_drift.drift_distributions where feature = 'who'")
    assert bins == [("value 1",)] * 2


def test_a_clone_continues_the_history_in_its_own_schema(postgres_project):
    project, host = postgres_project, postgres_project.host
    monitors = project.load_monitors({"m": (FOUR, FOUR)}, adversarial=False)
    project.run(monitors)
    state = shutil.copytree(project.path / "target", project.path / "state")
    for schema in ("ci", "ci_drift", "ci_drift_work"):
        project.execute(f"drop schema if exists {schema} cascade")
    host.call(set_variable, "DRIFTLINE_SCHEMA", "ci")
    try:
        project.run(monitors, "clone", "--state", state)
        project.run(monitors, as_of="2024-04-02")
    finally:
        host.call(set_variable, "DRIFTLINE_SCHEMA", "main")
    for schema, window_count in [("main_drift", 1), ("ci_drift", 2)]:
        assert project.execute(f"select count(*) from {schema}.drift_summary") == [(window_count,)]


def test_a_second_run_stops_while_another_holds_the_lock(host, tmp_path):
    project = HostedProject(tmp_path, host)
    project.execute("create schema main_drift_work")
    monitors = project.load_monitors({"m": (FOUR, FOUR)})
    [message] = host.call(run_while_locked, monitors, tmp_path)
    assert "Another Driftline run holds the lock" in message


@pytest.fixture
def postgres_project(host, tmp_path):
    if host.name != "postgres":
        pytest.skip("the test applies to PostgreSQL only")
    profiles = host.directory / "profiles.yml"
    original = profiles.read_text()
    profiles.write_text(original.replace("type: postgres", "type: postgres\n      autocommit: true"))
    yield HostedProject(tmp_path, host)
    profiles.write_text(original)


def test_a_failed_insert_under_autocommit_loses_nothing(postgres_project):
    project = postgres_project
    monitors = project.load_monitors({"m": (FOUR, FIRST)}, **DAILY)
    project.run(monitors, as_of="2024-03-04")
    before = project.read_reports(names=["drift_summary"])
    project.execute("alter table main_drift.drift_summary add constraint refuse check (false) not valid")
    assert "refuse" in project.run(
        {"m": monitors["m"] | {"lookback": "9 days"}}, as_of="2024-03-04", succeeds=False
    )
    assert_same_reports(before, project.read_reports())
    project.execute("alter table main_drift.drift_summary drop constraint refuse")
    project.run(monitors, as_of="2024-03-05")
    assert len(project.read_report("drift_summary")) == 4


def test_quoting_is_respected_and_a_long_schema_is_refused(postgres_project):
    project = postgres_project
    monitors = project.load_monitors({"m": (FOUR, FOUR)}, adversarial=False)
    project.write_project(profile="driftline", quoting={"schema": False})
    project.run({"m": monitors["m"] | {"reference": "PUBLIC.m_r"}})
    assert project.read_report("drift_features")["drift_score"].tolist() == [0]
    project.host.call(set_variable, "DRIFTLINE_SCHEMA", "s" * 59)
    try:
        assert "limit of 63" in project.run(monitors, succeeds=False)
    finally:
        project.host.call(set_variable, "DRIFTLINE_SCHEMA", "main")
