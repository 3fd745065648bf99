"""A monitor with bad settings, or with data past a limit, fails with the cause. The others finish."""

import pytest
from cases import select_rows, select_x

TABLE = select_rows(price=("integer", [1, 2]), city=("text", "ab"), at=("date", ["2024-03-01"] * 2))
VALID = {"reference": "r", "production": "p"}
FAILURES = {
    "unknown_key": ({"time_colum": "at"}, ["time_colum", "Did you mean 'time_column'"]),
    "not_a_relation": ({"reference": "select 1"}, ["reference", "select 1", "ref('model')"]),
    "absent_table": ({"production": "absent"}, ["production cannot be read; got 'absent'"]),
    "absent_file": ({"production": "absent.csv"}, ["production cannot be read", "absent.csv"]),
    "invalid_condition": ({"production_where": "prise > 1"}, ["production_where", "prise"]),
    "unreadable_row": (
        {"production_where": "city::int > 1"},
        ["reading reference or production failed", "Conversion"],
    ),
    "unreadable_row_beside_expression": (
        {"production_where": "city::int > 1", "features": {"double": {"sql": "price * 2"}}},
        ["reading reference or production failed"],
    ),
    "failing_expression": (
        {"features": {"double": {"sql": "price * 2"}, "code": {"sql": "city::int"}}},
        ["features.code cannot be computed for some reference rows", "string (quoted text removed) to INT32"],
    ),
    "overflowing_expression": (
        {"features": {"large": {"sql": "(price * 1000)::tinyint"}}},
        ["features.large cannot be computed", "value (number removed) can"],
    ),
    "same_rows": ({"reference": "p"}, ["must be different rows", "reference_where"]),
    "unknown_kind": (
        {"accepted": [{"feature": "price", "reason": "r", "kinds": ["drif"]}]},
        ["Did you mean 'drift'"],
    ),
    "unknown_columns": (
        {"features": ["prise"], "segments": ["cty"]},
        ["2 problems", "prise", "Did you mean 'price'", "'city'"],
    ),
    "numeric_time": ({"time_column": "price"}, ["time_column", "INTEGER"]),
    "unreadable_time": ({"time_column": "city"}, ["no production row has a readable time"]),
    "empty_reference": ({"reference_where": "price > 9"}, ["has no rows", "reference_where"]),
    "all_excluded": ({"exclude": ["price", "city"]}, ["no usable column"]),
    "only_identifiers": (
        {"reference": "ids", "production": "ids", "production_where": "true"},
        ["no usable column", "user_id (identifier"],
    ),
    "many_windows": (
        {"time_column": "at", "window": "1 hour", "production": "years", "start": "2000-01-01"},
        ["limit of 100000"],
    ),
    "many_segments": (
        {"reference": "many", "production": "many", "production_where": "true", "segments": ["x"]},
        ["1001 segments in x", "limit of 1000"],
    ),
    "many_features": (
        {"reference": "wide", "production": "wide", "production_where": "true"},
        ["5001 features is past the limit of 5000"],
    ),
}


def select_wide(column_count, row_count=300):
    values = ", ".join(f"hash(range, {index}) % 1000 / 7 as f{index}" for index in range(column_count))
    return f"select {values} from range({row_count})"


@pytest.fixture(scope="module")
def error(shared_project):
    shared_project.load(
        r=TABLE,
        p=TABLE,
        ids=select_rows(user_id=("integer", [1, 2])),
        many="select range / 2 as x from range(1001)",
        years="select date '2000-01-01' + range::integer as \"at\", 1 as price from range(7300)",
        wide=select_wide(5001, 1),
    )
    monitors = {name: VALID | settings for name, (settings, _) in FAILURES.items()}
    return shared_project.run(monitors | {"valid": VALID}, succeeds=False)


@pytest.mark.parametrize("name", FAILURES)
def test_the_error_names_the_monitor_and_the_cause(shared_project, error, name):
    run = shared_project.read_report("drift_runs").set_index("monitor").loc[name]
    assert (run["status"], run["window_count"]) == ("error", 0)
    assert [word for word in FAILURES[name][1] if word not in run["error_message"]] == []
    assert f"monitor '{name}': {run['error_message']}" in error


@pytest.mark.usefixtures("error")
def test_the_valid_monitor_alone_is_stored(shared_project):
    for table in ("drift_summary", "drift_features", "drift_columns"):
        assert set(shared_project.read_report(table)["monitor"]) == {"valid"}
    runs = shared_project.read_report("drift_runs").set_index("monitor")
    assert runs.loc["valid", ["status", "window_count"]].tolist() == ["ok", 1]


@pytest.mark.usefixtures("error")
def test_a_failed_monitor_alerts(shared_project):
    latest = shared_project.read_report("drift_latest").query("status == 'error' and alert")
    alerts = shared_project.read_report("drift_latest_alerts").query(
        "kind == 'monitor_error' and severity == 'critical'"
    )
    assert set(latest["monitor"]) == set(alerts["monitor"]) == set(FAILURES)


def test_a_monitor_recovers_from_a_failure(project):
    project.load(r=TABLE, p=TABLE)
    project.run({"m": VALID | {"features": ["prise"]}}, succeeds=False)
    project.run({"m": VALID | {"min_rows": 1}})
    assert project.read_report("drift_runs")["status"].tolist() == ["error", "ok"]
    assert project.read_report("drift_latest")["open_incident_count"].item() == 0
    assert project.read_report("drift_latest_alerts").empty


@pytest.mark.slow
def test_the_limit_on_categories(project):
    labels = "select 'c' || range as x from range(5000001)"
    monitors = project.load_monitors(
        {"m": (labels, select_x("text", "a"))}, features=["x"], adversarial=False
    )
    assert "5000001 categories in x is past the limit of 5000000" in project.run(monitors, succeeds=False)


@pytest.mark.slow
def test_a_thousand_columns_work(project):
    project.run(project.load_monitors({"m": (select_wide(1000), select_wide(1000, 200))}))
    assert project.read_report("drift_summary")["total_features_checked"].item() == 1000
    assert len(project.read_report("drift_drivers")) == 1000


def test_a_million_categories_give_an_exact_tvd_and_few_rows(project):
    labels = "select 'c' || range as x from range({}, {})"
    sides = labels.format(0, 1_000_000), labels.format(750_000, 1_250_000)
    project.run(project.load_monitors({"m": sides}, features=["x"]))
    row = project.read_report("drift_features").iloc[0]
    assert row[["drift_score", "new_categories", "vanished_categories"]].tolist() == pytest.approx(
        [0.75, 250_000, 750_000], abs=1e-10
    )
    bins = project.read_report("drift_distributions")
    assert len(bins) <= 42 and bins["contribution"].sum() == pytest.approx(0.75)


@pytest.mark.parametrize("collated_sides", [["m_r"], ["m_p"], ["m_r", "m_p"]])
def test_a_collation_changes_no_score(project, collated_sides):
    plans = "select ['basic', 'Basic', 'pro', 'Pro'][range % 4 + 1] as plan from range(300)"
    monitors = project.load_monitors({"m": (plans, plans)}, adversarial=False)
    for table in collated_sides:
        project.query(
            f"create or replace table {table} (plan text collate nocase); insert into {table} {plans}"
        )
    project.run(monitors)
    assert project.read_report("drift_features")[["drift_score", "reference_rows"]].to_numpy().tolist() == [
        [0, 300]
    ]
    assert len(project.read_report("drift_distributions")) == 4
