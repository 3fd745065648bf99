"""A run skips a monitor only if computing it again would change nothing."""

import numpy as np
import pandas as pd
import pytest
from feeds import DAILY, get_day
from project import KEYS, EmbeddedProject, assert_same_reports

pytestmark = pytest.mark.slow

AS_OF = "2024-03-04 06:00"
REFERENCE = pd.DataFrame({"x": np.arange(200) % 20, "note": "a", "version": np.arange(200) % 2})
PRODUCTION = pd.concat([REFERENCE.assign(day=get_day(number)) for number in (1, 2, 3)], ignore_index=True)
IS_NEWEST = PRODUCTION["day"] == get_day(3)
SHIFTED = PRODUCTION.assign(x=PRODUCTION["x"] + 100 * IS_NEWEST)
SNOOZE = {"accepted": [{"feature": "x", "reason": "A sale.", "until": "2024-03-04 07:00"}]}
VERSIONS = {"version_column": "version"}
# {monitor: (first production, settings, new reference, new production, new settings)}
UNCHANGED = {
    "same": (SHIFTED, {}, None, None, {}),
    "reordered": (PRODUCTION, {}, REFERENCE[::-1], PRODUCTION[::-1], {}),
    "next_window": (PRODUCTION, {}, None, pd.concat([PRODUCTION, REFERENCE.assign(day=get_day(4))]), {}),
    "same_versions": (SHIFTED, VERSIONS, None, None, {}),
}
CHANGED = {
    "edited": (PRODUCTION, {}, None, SHIFTED, {}),
    "reference": (PRODUCTION, {}, REFERENCE.assign(x=500), None, {}),
    "setting": (PRODUCTION, {}, None, None, {"min_rows": 1000}),
    "unscored_setting": (PRODUCTION, {}, None, None, {"show_values": ["x"]}),
    "expired_snooze": (SHIFTED, SNOOZE, None, None, {}),
    "new_column": (PRODUCTION, {}, None, PRODUCTION.assign(extra=1), {}),
    "new_type": (PRODUCTION, {}, None, PRODUCTION.astype({"x": "int32"}), {}),
    "unread_column": (PRODUCTION, {}, None, PRODUCTION.assign(note=PRODUCTION["note"].mask(IS_NEWEST)), {}),
    "unread_reference_column": (PRODUCTION, {}, REFERENCE.assign(note=["a", None] * 100), None, {}),
    "undated": (PRODUCTION, {}, None, pd.concat([PRODUCTION, REFERENCE]), {}),
    "empty_window": (PRODUCTION[~IS_NEWEST], {}, None, None, {}),
    "one_version": (PRODUCTION, VERSIONS, None, SHIFTED.where(SHIFTED["version"] == 1, PRODUCTION), {}),
}


def run_changes(project, can_skip):
    cases = UNCHANGED | CHANGED
    pairs = {name: (REFERENCE, production, settings) for name, (production, settings, *_) in cases.items()}
    monitors = project.load_monitors(pairs, features=["x"], **DAILY)
    project.run(monitors, as_of=AS_OF)
    for name, (_, _, reference, production, settings) in cases.items():
        sides = {f"{name}_r": reference, f"{name}_p": production}
        project.load(**{table: rows for table, rows in sides.items() if rows is not None})
        monitors[name] |= settings
    if not can_skip:
        project.query("update main_drift.drift_runs set inputs_id = null")
    project.run(monitors, as_of="2024-03-04 08:00")
    return project


def list_skipped(project):
    """Return the monitors whose newest window is older than the last run."""
    latest, last_run = (
        project.read_report("drift_latest"),
        project.read_report("drift_runs")["computed_at"].max(),
    )
    return set(latest["monitor"][latest["computed_at"] < last_run])


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    return [
        run_changes(EmbeddedProject(tmp_path_factory.mktemp("twin")), can_skip) for can_skip in (True, False)
    ]


def test_only_unchanged_monitors_are_skipped(twins):
    assert [list_skipped(each) for each in twins] == [
        {*UNCHANGED, "same_versions/0", "same_versions/1"},
        set(),
    ]


def test_skipping_changes_no_report(twins):
    assert_same_reports(*(each.read_reports(names=[*KEYS, "drift_incidents"]) for each in twins))


@pytest.fixture
def monitors(project):
    monitors = project.load_monitors({"m": (REFERENCE, SHIFTED)}, features=["x"], **DAILY)
    project.run(monitors, as_of=AS_OF)
    return monitors


def test_an_idle_run_is_recorded_and_writes_nothing_else(project, monitors):
    before = project.read_reports(without=[])
    project.run(monitors, as_of=AS_OF)
    assert_same_reports(before, project.read_reports(without=[]))
    assert project.read_report("drift_runs")[["status", "window_count"]].to_numpy().tolist() == [
        ["ok", 3],
        ["ok", 0],
    ]


def test_an_idle_run_still_reports_a_failed_monitor(project, monitors):
    monitors["broken"] = monitors["m"] | {"production": "broken_p"}
    project.load(broken_p=PRODUCTION)
    project.run(monitors, as_of=AS_OF)
    project.query("drop table broken_p")
    assert "broken_p" in project.run(monitors, as_of=AS_OF, succeeds=False)
    assert project.read_report("drift_latest")["status"].tolist() == ["error", "ok"]
    assert set(project.read_report("drift_incidents")["kind"]) >= {"monitor_error", "out_of_range"}
    assert list_skipped(project) == {"m"}


def test_a_monitor_recovers_after_a_failure_with_its_earlier_inputs(project, monitors):
    project.run({"m": monitors["m"] | {"production": "absent"}}, as_of=AS_OF, succeeds=False)
    project.run(monitors, as_of=AS_OF)
    assert project.read_report("drift_latest")["status"].tolist() == ["ok"]


@pytest.mark.parametrize("remaining_count", [1, 2, 3])
def test_an_interrupted_run_with_other_inputs_is_not_trusted(project, monitors, remaining_count):
    def interrupt(step, step_count):
        if step == step_count - remaining_count:
            raise KeyboardInterrupt

    expected = project.read_reports()
    with pytest.raises(KeyboardInterrupt):
        project.run({"m": monitors["m"] | {"min_rows": 1000}}, as_of=AS_OF, report_progress=interrupt)
    project.run(monitors, as_of=AS_OF)
    assert_same_reports(expected, project.read_reports())


@pytest.mark.parametrize(
    "statement",
    [
        "drop table main_drift.drift_latest_alerts",
        "delete from main_drift.drift_latest",
        "delete from main_drift.drift_summary",
    ],
)
def test_removed_results_are_computed_again(project, monitors, statement):
    expected = project.read_reports()
    project.query(statement)
    project.run(monitors, as_of=AS_OF)
    assert_same_reports(expected, project.read_reports())
