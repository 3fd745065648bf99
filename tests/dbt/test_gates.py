"""Gates in a user's project."""

import pytest
import yaml

pytestmark = pytest.mark.ci

MONITORS = {
    "m": {
        "reference": "training",
        "production": "ref('served')",
        "time_column": "day",
        "window": "1 day",
        "adversarial": False,
    }
}
FEED = "select date '2024-03-{day}' as day, range % 100 + {shift} as x from range(200)"


def set_up_gate(dbt_project, day=31, shift=0, waits=True, **config):
    dbt_project.load(training="select range % 100 as x from range(500)")
    dbt_project.write("models/served.sql", FEED.format(day=day, shift=shift))
    link = "-- depends_on: {{ ref('drift_latest') }}\n" * waits
    dbt_project.write(
        "models/scored.sql", link + "{{ config(materialized='table') }} select * from {{ ref('served') }}"
    )
    gate = {"driftline.no_drift_alerts": {"name": "gate", "arguments": {"monitor": "m"}, "config": config}}
    dbt_project.write(
        "models/gates.yml", yaml.safe_dump({"models": [{"name": "served", "data_tests": [gate]}]})
    )


def was_scored(dbt_project):
    return len(dbt_project.query("select * from duckdb_tables() where table_name = 'scored'")) == 1


@pytest.mark.slow
def test_a_quiet_window_passes_until_it_is_stale(dbt_project):
    set_up_gate(dbt_project)
    assert "WARN=0" in dbt_project.run(MONITORS, "build") and was_scored(dbt_project)
    dbt_project.run(MONITORS, "test")
    assert "Driftline:" not in dbt_project.log.read_text()
    output = dbt_project.run(MONITORS, "test", as_of="2024-04-09", succeeds=False)
    assert "FAIL 1 gate" in output
    assert "the test gate does not pass\n  m: The monitor has no recent window." in output
    dbt_project.run(MONITORS, "build", "--empty", as_of="2024-04-09")


@pytest.mark.parametrize(("fault", "kind"), [({"shift": 20}, "drift"), ({"day": 21}, "no_data")])
def test_an_alert_or_a_stopped_feed_holds_scoring_back(dbt_project, fault, kind):
    set_up_gate(dbt_project, store_failures=True, **fault)
    output = dbt_project.run(MONITORS, "build", succeeds=False)
    assert "drift_has_no_alerts" in output and "WARN=1" in output
    assert not was_scored(dbt_project)
    incident = dbt_project.read_report("drift_incidents").iloc[-1]
    line = f"\n  [{incident.severity}] m, since {incident.started_at:%Y-%m-%d}: {incident.message}"
    assert f"the test gate does not pass{line}" in output and f"Driftline: 1 open incident{line}" in output
    assert output.count(line) == 2
    assert kind in set(dbt_project.query("select kind from main_dbt_test__audit.gate")["kind"])


def test_severity_warn_lets_scoring_run(dbt_project):
    set_up_gate(dbt_project, shift=20, waits=False, severity="warn")
    assert "WARN=2" in dbt_project.run(MONITORS, "build") and was_scored(dbt_project)


def test_a_gate_that_could_stop_nothing_says_so(dbt_project):
    set_up_gate(dbt_project, waits=False)
    assert "-- depends_on: {{ ref('drift_latest') }}" in dbt_project.run(MONITORS, "build", succeeds=False)


def test_a_monitor_that_never_had_enough_rows_does_not_pass(dbt_project):
    set_up_gate(dbt_project, store_failures=True)
    dbt_project.run({"m": MONITORS["m"] | {"min_rows": 1000}}, "build", succeeds=False)
    assert "lower min_rows" in dbt_project.query("from main_dbt_test__audit.gate")["message"].item()
    assert not was_scored(dbt_project)


def test_a_failed_monitor_fails_its_own_gate_and_no_other(dbt_project):
    set_up_gate(dbt_project)
    output = dbt_project.run(
        MONITORS | {"broken": {"reference": "training", "production": "absent"}}, "build", succeeds=False
    )
    assert "Driftline monitor 'broken': production cannot be read; got 'absent'" in output
    assert "ERROR=1 SKIP=0" in output and "Traceback" not in output
    assert was_scored(dbt_project)
    assert "FAIL 1 gate" in dbt_project.run(
        {"m": MONITORS["m"] | {"features": ["y"]}}, "build", succeeds=False
    )


@pytest.mark.slow
def test_a_gate_covers_the_active_versions_until_the_monitor_ends(dbt_project):
    set_up_gate(dbt_project, store_failures=True)
    dbt_project.write(
        "models/served.sql",
        """select date '2024-03-31' - 5 * (range % 3 = 0)::int as day, range % 3 as version,
           range % 100 + 50 * (range % 3 <> 1)::int as x from range(900)""",
    )
    monitor = MONITORS["m"] | {"version_column": "version"}
    unchecked = {"reference": {"previous": "8 weeks"}, "production_where": "day = '2024-03-31'"}
    dbt_project.run({"m": monitor | unchecked}, "build", succeeds=False)
    assert "no baseline" in dbt_project.query("from main_dbt_test__audit.gate")["message"].item()
    dbt_project.run({"m": monitor}, "build", drift_rebuild=["m"], succeeds=False)
    assert set(dbt_project.query("from main_dbt_test__audit.gate")["monitor"]) == {"m/2"}
    dbt_project.run({"m": monitor | {"end": "2024-04-01"}}, "build", as_of="2024-05-01")
    assert was_scored(dbt_project)
