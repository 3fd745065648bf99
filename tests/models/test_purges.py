"""A purge never rewrites history, while corrections and late rows do."""

import pandas as pd
import pytest
from daily_logs import (
    REFERENCE,
    ROLLING,
    TIMED,
    change_days,
    list_alert_days,
    make_log,
    read_rows,
    run_after,
    scale_values,
)
from feeds import get_day

pytestmark = pytest.mark.ci

LOG = change_days(make_log(-10, 21, version="v1"), 8, 8, x=scale_values)
IS_OLD = LOG["day"] < get_day(10)
SCHEDULES = {
    "daily": TIMED,
    "overlapping": TIMED | {"window": "7 days"},
    "rolling": ROLLING,
    "versions": TIMED | {"version_column": "version"},
}
PURGES = {
    "late_row": pd.concat([LOG[~IS_OLD], make_log(1, 1, 1, version="v1")]),
    "one_percent": LOG[~IS_OLD | (LOG.index % 100 == 0)],
    "one_third": LOG[~IS_OLD | (LOG.index % 3 == 0)],
}


@pytest.fixture(scope="module")
def histories(shared_project):
    """The stored windows of each schedule and purge, before and after the purge."""
    names = {f"{schedule}_{purge}": (schedule, purge) for schedule in SCHEDULES for purge in PURGES}
    monitors = shared_project.load_monitors(
        {name: (REFERENCE, LOG, SCHEDULES[schedule]) for name, (schedule, _) in names.items()}
    )
    run_after(shared_project, monitors, 20)
    before = shared_project.read_history() | {"incidents": shared_project.read_report("drift_incidents")}
    shared_project.load(**{f"{name}_p": PURGES[purge] for name, (_, purge) in names.items()})
    run_after(shared_project, monitors, 21)
    return before, shared_project.read_history() | {
        "incidents": shared_project.read_report("drift_incidents")
    }


@pytest.mark.parametrize("purge", PURGES)
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_purge_changes_no_stored_window_and_opens_no_incident(histories, schedule, purge):
    before, after = (
        {key: rows[rows["monitor"].str.fullmatch(f"{schedule}_{purge}(/.*)?")] for key, rows in each.items()}
        for each in histories
    )
    assert len(before["drift_alerts"]) > 0
    columns = ["incident_id", "status", "resolution", "window_count"]
    assert before.pop("incidents")[columns].to_dict("records") == after["incidents"][columns].to_dict(
        "records"
    )
    for name, rows in before.items():
        kept = after[name][after[name]["window_end"] <= get_day(21)]
        pd.testing.assert_frame_equal(
            rows.reset_index(drop=True), kept.reset_index(drop=True), obj=name, check_dtype=False
        )


def test_edits_and_deduplication_are_computed_again(project):
    clean = make_log(1, 21)
    faulty = change_days(clean, 8, 8, x=scale_values)
    # Before and after.
    logs = {
        "edited": (faulty, clean),
        "deleted": (pd.concat([clean, change_days(make_log(8, 8, 900), 8, 8, x=scale_values)]), clean),
        "deduplicated": (pd.concat([clean] * 5), clean),
        "deduplicated_backfill": (pd.concat([clean, *[clean[clean["day"] < get_day(10)]] * 3]), clean),
    }
    monitors = project.load_monitors({name: (REFERENCE, old, TIMED) for name, (old, _) in logs.items()})
    run_after(project, monitors, 21)
    assert 8 in list_alert_days(project, "edited") and 8 in list_alert_days(project, "deleted")
    project.load(**{f"{name}_p": new for name, (_, new) in logs.items()})
    run_after(project, monitors, 21)
    assert set(project.read_report("drift_summary")["production_rows"]) == {200}
    assert project.read_report("drift_alerts").empty


def test_windows_without_a_verdict_are_scored_after_a_retraining(project):
    log = change_days(make_log(1, 14), 11, 12, x=scale_values)
    monitors = project.load_monitors({"m": (REFERENCE, log[log["day"] < get_day(11)], TIMED)})
    run_after(project, monitors, 12)
    project.load(m_r=make_log(-55, 0, seed=2), m_p=log)
    run_after(project, monitors, 14)
    assert read_rows(project, "alerts", "m")[["window_start", "feature"]].to_numpy().tolist() == [
        [get_day(11), "x"],
        [get_day(12), "x"],
    ]
    assert set(read_rows(project, "summary", "m")["status"]) == {"ok"}
