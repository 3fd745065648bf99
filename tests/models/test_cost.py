"""A run does no work for what a monitor does not use, and writes only what has changed."""

import re

import pytest
from feeds import DAILY, ONE_TO_FOUR, make_feed
from statements import record_statements

SIDES = ONE_TO_FOUR, make_feed({1: [1, 2], 2: [1, 2]})
WRITE = re.compile(r'(?:insert into|delete from) \S+\.main_drift\."drift_(\w+)"')


def list_written_reports(statements):
    return {match[1] for sql in statements if (match := WRITE.match(sql))}


@pytest.fixture
def monitors(project):
    monitors = project.load_monitors({"m": SIDES}, **DAILY)
    project.run(monitors, as_of="2024-03-02")
    return monitors


def test_a_plain_window_pays_nothing_for_other_features(project, monitors):
    with record_statements() as statements:
        project.run(monitors, as_of="2024-03-03")
    expected = {"checks", "columns", "distributions", "features", "latest", "runs", "summary"}
    assert list_written_reports(statements) == expected
    built = re.findall(r"create table driftline_work\.main\.(\w+)", "\n".join(statements))
    assert "int_drift__scores" in built
    assert not [name for name in built if re.search("performance|losses|split|forest|driver|content_s", name)]


def test_an_idle_run_writes_only_drift_runs(project, monitors):
    with record_statements() as statements:
        project.run(monitors, as_of="2024-03-02")
    assert list_written_reports(statements) == {"runs"}


def test_drift_runs_records_the_cost_of_each_run(project, monitors):
    with record_statements() as statements:
        project.run(monitors, as_of="2024-03-02")
    first, idle = project.read_report("drift_runs").itertuples()
    sent_before = next(index for index, sql in enumerate(statements) if "main.drift_runs as" in sql)
    assert idle.statement_count == sent_before < first.statement_count
    assert 0 < idle.duration_seconds < 600


def test_stale_rows_are_removed_when_a_feature_is_no_longer_used(project):
    sides = {"x": [1, 2, 3, 4], "shop": list("aabb")}, SIDES[1].assign(shop="a")
    monitors = project.load_monitors({"m": sides}, **DAILY)
    project.run({"m": monitors["m"] | {"segments": ["shop"]}}, as_of="2024-03-02")
    assert len(project.read_report("drift_segments"))
    project.run(monitors, as_of="2024-03-02", drift_rebuild=["m"])
    assert project.read_report("drift_segments").empty


def test_the_work_tables_of_an_earlier_release_are_dropped(project, monitors):
    for name in ("int_drift__reference_sample", "stg_drift__relations", "mine"):
        project.query(f"create table main_drift_work.{name} as select 'secret' as name")
    project.run(monitors, as_of="2024-03-02")
    tables = project.query("select table_name from duckdb_tables() where schema_name = 'main_drift_work'")
    assert set(tables["table_name"]) == {"drift_reference_cache", "mine"}
