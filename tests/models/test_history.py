"""Sequences of runs: a stored result is replaced only under the same reference and settings."""

import pandas as pd
import pytest
from feeds import DAILY, ONE_TO_FOUR, get_day, load_arrivals, load_full_monitors, make_feed, read_scores
from project import HISTORY_TABLES, EmbeddedProject, assert_same_reports
from statements import record_statements

THREE_DAYS = make_feed({1: [1, 2], 2: [1, 2], 3: [1, 2]})
LATE_ROWS = make_feed({1: [1, 2, 3, 4], 2: [1, 2], 3: [1, 2]})
TWO_COLUMNS = {"x": [1, 2, 3, 4], "y": [5, 6, 7, 8]}
# What happens between two runs: {monitor: (new reference, new production, new settings)}.
CHANGES = {
    "late": (None, LATE_ROWS, {}),
    "edited": (None, make_feed({1: [1, 2], 2: [2, 3], 3: [1, 2]}), {}),
    "deduplicated": (None, make_feed({1: [1, 2], 2: [1], 3: [1, 2]}), {}),
    "trimmed": (None, make_feed({2: [2], 3: [1, 2], 4: [4]}), {}),
    "emptied": (None, THREE_DAYS[:0], {}),
    "new_reference": ({"x": [1, 2, 2, 4]}, pd.concat([LATE_ROWS, make_feed({40: [1, 2]})]), {}),
    "new_threshold": (None, LATE_ROWS, {"ks_alpha": 0.5}),
    "new_filter": (None, None, {"production_where": "x = 1"}),
    "new_window": (None, None, {"window": "2 days"}),
    "dropped_column": (None, LATE_ROWS, {}),
    "added_column": (None, LATE_ROWS.assign(y=None).astype({"y": "Int64"}), {}),
    "gap": (None, make_feed({number: [1, 2] for number in range(1, 41)}), {}),
    "removed": (None, LATE_ROWS, {}),
    "skipped": (None, LATE_ROWS, {}),
    "rebuilt": ({"x": [1, 2]}, make_feed({2: [1, 2], 3: [1, 2]}), {}),
    "beyond_lookback": (None, LATE_ROWS, {"lookback": "1 day"}),
}
RECOMPUTED = ["late", "edited", "deduplicated", "rebuilt"]


@pytest.fixture(scope="module")
def histories(shared_project):
    """The history before and after all of CHANGES."""
    pairs = dict.fromkeys(CHANGES, (ONE_TO_FOUR, THREE_DAYS))
    pairs |= {
        "dropped_column": (TWO_COLUMNS, THREE_DAYS.assign(y=5)),
        "added_column": (TWO_COLUMNS, THREE_DAYS),
    }
    monitors = shared_project.load_monitors(pairs, **DAILY)
    shared_project.run(monitors, as_of="2024-03-04")
    before = shared_project.read_history()
    for name, (reference, production, settings) in CHANGES.items():
        sides = {f"{name}_r": reference, f"{name}_p": production}
        shared_project.load(**{table: rows for table, rows in sides.items() if rows is not None})
        monitors[name] |= settings
    del monitors["removed"]
    selected = [name for name in monitors if name != "skipped"]
    shared_project.run(monitors, as_of="2024-04-10", drift_only=selected, drift_rebuild=["rebuilt"])
    return before, shared_project.read_history()


def filter_history(history, condition):
    return {name: rows.query(condition).reset_index(drop=True) for name, rows in history.items()}


@pytest.mark.parametrize("monitor", [name for name in CHANGES if name not in RECOMPUTED])
def test_stored_windows_stay_as_they_are(histories, monitor):
    before, after = (
        filter_history(each, f"monitor == '{monitor}' and window_end <= '2024-03-04'") for each in histories
    )
    assert len(before["drift_summary"]) == 3
    assert_same_reports(before, after)


@pytest.mark.usefixtures("histories")
@pytest.mark.parametrize(
    ("monitor", "expected"),
    [
        ("late", {1: 0, 2: 0.5, 3: 0.5}),
        ("edited", {1: 0.5, 2: 0.25, 3: 0.5}),
        ("deduplicated", {1: 0.5, 2: 0.75, 3: 0.5}),
        ("gap", dict.fromkeys(range(1, 41), 0.5)),
        ("new_reference", {1: 0.5, 2: 0.5, 3: 0.5, 40: 0.25}),
        ("rebuilt", {2: 0, 3: 0}),
    ],
)
def test_new_and_changed_windows_are_computed(shared_project, monitor, expected):
    assert {
        day: score for day, score in read_scores(shared_project, monitor).items() if score >= 0
    } == expected


@pytest.mark.parametrize(
    ("monitor", "column"), [("new_reference", "reference_id"), ("new_filter", "settings_id")]
)
def test_later_windows_get_new_ids(histories, monitor, column):
    assert histories[1]["drift_summary"].set_index("monitor").loc[monitor, column].nunique() == 2


@pytest.mark.usefixtures("histories")
def test_a_removed_monitor_keeps_its_reports_and_loses_its_cache(shared_project):
    for name in ("drift_latest", "drift_columns"):
        assert set(shared_project.read_report(name)["monitor"]) == set(CHANGES)
    cached = set(shared_project.query("select monitor from main_drift_work.drift_reference_cache")["monitor"])
    assert cached and "removed" not in cached


@pytest.fixture
def monitors(project):
    """One monitor with three stored days."""
    monitors = project.load_monitors({"m": (ONE_TO_FOUR, THREE_DAYS)}, **DAILY)
    project.run(monitors, as_of="2024-03-04")
    return monitors


def test_a_repeated_run_changes_nothing(project, monitors):
    before = project.read_reports()
    project.run(monitors, as_of="2024-03-04")
    assert_same_reports(before, project.read_reports())


def test_dropping_the_work_schema_changes_nothing(project, monitors):
    before = project.read_reports()
    project.query("drop schema main_drift_work cascade")
    project.query("update main_drift.drift_runs set inputs_id = null")
    project.run(monitors, as_of="2024-03-04")
    assert_same_reports(before, project.read_reports())


@pytest.mark.parametrize("as_of", ["2024-03-03", "2024-03-04"])
def test_a_new_reference_overwrites_no_window(project, monitors, as_of):
    before = project.read_history()
    project.load(m_r={"x": [7, 8]})
    project.run(monitors, as_of=as_of)
    assert_same_reports(before, project.read_history())
    latest = project.read_report("drift_latest").iloc[0]
    assert (latest["window_end"], latest["reference_rows"]) == (get_day(4), 2 if as_of == "2024-03-04" else 4)


def test_the_newest_window_is_kept_when_the_source_is_emptied(project, monitors):
    project.query("delete from m_p")
    project.run(monitors, as_of="2024-03-04")
    assert read_scores(project, "m") == {1: 0.5, 2: 0.5, 3: 0.5}
    assert project.read_report("drift_latest_alerts")["kind"].tolist() == ["no_data"]


def test_a_rebuild_from_an_empty_source_is_refused(project, monitors):
    before = project.read_history()
    project.query("delete from m_p")
    assert "nothing to replace it" in project.run(monitors, succeeds=False, drift_rebuild=["m"])
    assert_same_reports(before, project.read_history())


def test_lookback_still_sees_recent_edits_and_missed_runs(project, monitors):
    project.load(m_p=make_feed({-40: [1] * 9, 1: [3], 2: [1, 2], 3: [1, 2, 3, 4], 4: [1], 5: [1], 6: [1]}))
    with record_statements() as statements:
        project.run({"m": monitors["m"] | {"lookback": "1 day"}}, as_of="2024-03-07")
    assert read_scores(project, "m") == {1: 0.5, 2: 0.5, 3: 0, 4: 0.75, 5: 0.75, 6: 0.75}
    [scan] = [sql for sql in statements if sql.startswith("insert into driftline_work.main.bucket_totals")]
    # The reference has no times, so production's last weeks are read too.
    assert project.query(f"select sum(row_count) from ({scan.split(maxsplit=3)[3]})").iloc[0, 0] == 10


def test_lookback_remembers_that_weekends_are_empty(project):
    weekdays = make_feed({number: [1, 2] for number in range(1, 32) if get_day(number).weekday() < 5})
    monitors = project.load_monitors({"m": (ONE_TO_FOUR, weekdays)}, **DAILY, lookback="2 days")
    for as_of in ("2024-03-30", "2024-04-01"):
        project.run(monitors, as_of=as_of)
    assert project.read_report("drift_latest")["status"].item() == "no_data"
    assert project.read_report("drift_latest_alerts").empty


def test_another_engine_version_does_not_reuse_the_cache(project, monitors):
    select_keys = "select scan_key from main_drift_work.drift_reference_cache"
    before, history = project.query(select_keys), project.read_reports(without=["computed_at", "rows_id"])
    project.query("create macro version() as 'another'")
    project.run(monitors, as_of="2024-03-04")
    assert set(project.query(select_keys)["scan_key"]).isdisjoint(before["scan_key"])
    assert_same_reports(history, project.read_reports(without=["computed_at", "rows_id"]))


def test_a_rebuild_does_not_read_the_cache(project, monitors):
    project.query("update main_drift_work.drift_reference_cache set content = ''")
    assert "internal error" in project.run(monitors, as_of="2024-03-05", succeeds=False)
    project.run(monitors, as_of="2024-03-05", drift_rebuild=list(monitors))
    assert all(project.query("select content from main_drift_work.drift_reference_cache")["content"])


@pytest.mark.parametrize("is_retrained", [False, True])
def test_labels_that_flip_later_reach_the_realized_metrics(project, is_retrained):
    training = pd.DataFrame({"x": [1, 2, 3, 4], "guess": [0.1, 0.2, 0.8, 0.9], "truth": [0, 1, 1, 1]})
    served = pd.concat(training.assign(day=get_day(number), truth=0) for number in (1, 2))
    monitors = project.load_monitors(
        {"m": (training, served)}, **DAILY, prediction_column="guess", target_column="truth"
    )
    project.run(monitors, as_of="2024-03-03")
    scores = project.read_report("drift_features")
    project.query("update m_p set truth = 1 where x > 2")
    if is_retrained:
        project.query("update m_r set x = x + 1, truth = 1 - truth")
    project.run(monitors, as_of="2024-03-03")
    accuracy = project.read_report("drift_performance").query("metric == 'accuracy'")
    assert accuracy[["reference_value", "realized_value"]].to_numpy().tolist() == [[0.75, 1]] * 2
    assert project.read_report("drift_features").equals(scores) == is_retrained


@pytest.mark.slow
def test_any_sequence_of_runs_ends_like_one_run(project, tmp_path):
    single = EmbeddedProject(tmp_path)
    load_full_monitors(single, range(6))
    monitors, arrivals = load_full_monitors(project, range(6))
    for number, as_of in enumerate(["2024-03-03 07:00", "2024-03-06", "2024-03-07", "2024-03-10"]):
        load_arrivals(project, arrivals, number)
        project.run(monitors, as_of=as_of)
    load_arrivals(single, arrivals)
    single.run(monitors, as_of="2024-03-10")
    expected, actual = single.read_reports(), project.read_reports()
    assert all(len(expected[name]) for name in HISTORY_TABLES)
    # The volume check records its power when it ran. Late rows of other days do not run it again.
    for checks in (expected["drift_checks"], actual["drift_checks"]):
        checks.loc[checks["check_name"] == "volume", "detectable_effect"] = None
    assert_same_reports(expected, actual)
