"""drift_incidents over sequences of runs."""

import numpy as np
import pandas as pd
import pytest
from faulty_feeds import SETTINGS, make_day, make_days, run_through_day
from feeds import get_day

pytestmark = pytest.mark.ci

HALF_MISSING = {"missing": 0.5}
SHIFTED = {"shift": 8}


def read_incidents(project):
    return project.read_report("drift_incidents")


def list_spans(project):
    """Return each incident's first and last day of March, and its resolution or else its status."""
    return [
        (
            row.started_at.day,
            row.last_window_start.day,
            row.resolution if row.status == "resolved" else row.status,
        )
        for row in read_incidents(project).itertuples()
    ]


def read_id(project):
    return read_incidents(project)["incident_id"].item()


def test_an_incident_keeps_its_id_through_reruns_missed_runs_and_a_change_of_kind(project):
    faults = {2: HALF_MISSING, 3: HALF_MISSING, 4: {"shift": 8}, 5: {"shift": 8}}
    run_through_day(project, 2, faults)
    first = read_incidents(project).iloc[0]
    assert (first.feature, first.kind, first.severity) == ("price", "missing_values", "critical")
    assert (first.started_at, first.last_window_end) == (get_day(2), get_day(3))
    alert = project.read_report("drift_latest_alerts")["message"].item()
    assert alert == f"{first.message} {first.recommendation}"
    for last_day in (2, 5, 7):
        run_through_day(project, last_day, faults)
    last = read_incidents(project).squeeze()
    assert (last.incident_id, last.kind, last.window_count) == (first.incident_id, "drift", 4)
    assert (last.status, last.resolved_at, last.is_historical) == ("resolved", get_day(7), False)


def test_recomputed_windows_move_the_start_and_keep_the_id(project):
    run_through_day(project, 4, dict.fromkeys([3, 4], HALF_MISSING))
    incident_id = read_id(project)
    for first_day in (2, 4):
        run_through_day(project, 4, dict.fromkeys(range(first_day, 5), HALF_MISSING))
        assert list_spans(project) == [(first_day, 4, "open")] and read_id(project) == incident_id
    run_through_day(project, 4, {})
    assert list_spans(project) == [(4, 4, "recomputed")] and read_id(project) == incident_id


def test_the_open_incident_keeps_its_id_when_two_merge_and_split(project):
    run_through_day(project, 4, dict.fromkeys([2, 4], HALF_MISSING))
    assert list_spans(project) == [(2, 2, "passed"), (4, 4, "open")]
    ids = read_incidents(project).set_index("incident_id")["status"].to_dict()
    run_through_day(project, 4, dict.fromkeys([2, 3, 4], HALF_MISSING))
    assert sorted(list_spans(project)) == [(2, 2, "merged"), (2, 4, "open")]
    assert read_incidents(project).set_index("incident_id")["status"].to_dict() == ids
    run_through_day(project, 4, dict.fromkeys([2, 4], HALF_MISSING))
    assert list_spans(project) == [(2, 2, "passed"), (4, 4, "open")]
    assert read_incidents(project).set_index("incident_id")["status"].to_dict() == ids


def test_a_fault_that_returns_during_missed_runs_is_a_new_incident(project):
    faults = dict.fromkeys([2, 4], HALF_MISSING)
    run_through_day(project, 2, faults)
    incident_id = read_id(project)
    run_through_day(project, 4, faults)
    assert list_spans(project) == [(2, 2, "passed"), (4, 4, "open")]
    assert read_incidents(project)["incident_id"][0] == incident_id


def test_a_window_without_a_verdict_resolves_nothing(project):
    faults = {2: HALF_MISSING, 3: {"row_count": 0}, 4: {"row_count": 5}, 5: HALF_MISSING}
    run_through_day(project, 4, faults)
    assert list_spans(project) == [(2, 2, "open"), (3, 4, "open")]
    run_through_day(project, 6, faults)
    assert list_spans(project) == [(2, 5, "passed"), (3, 4, "passed")]


def test_a_feature_and_its_segments_are_one_incident_that_names_the_segment(project):
    faults = {2: {"shift": 12, "region": "north"}, 3: {"missing": 1, "region": "north"}}
    settings = {"segments": ["region"], "min_effect": 0.2}
    run_through_day(project, 3, faults, settings=settings)
    alerts = project.read_report("drift_alerts")
    assert alerts["segment_value"].fillna("whole").tolist() == ["north", "whole"]
    incident = read_incidents(project).squeeze()
    assert (incident.segment_column, incident.segment_value, incident.window_count) == ("region", "north", 2)


def test_a_fault_in_every_segment_names_none(project):
    run_through_day(project, 2, {2: HALF_MISSING}, settings={"segments": ["region"]})
    assert read_incidents(project)["segment_column"].isna().tolist() == [True]


def test_a_segment_without_a_verdict_does_not_resolve_its_incident(project):
    days = make_days(3, {2: {"shift": 12, "region": "north"}})
    days = days[(days["day"] != get_day(3)) | (days["region"] != "north") | (days.index < 40)]
    settings = SETTINGS | {"segments": ["region"], "min_effect": 0.2, "features": ["price"]}
    project.run(project.load_monitors({"sales": (make_day(), days)}, **settings), as_of="2024-03-04")
    assert project.read_report("drift_latest")["status"].item() == "ok"
    assert list_spans(project) == [(2, 2, "open")]


def test_the_classifier_joins_the_incident_of_the_feature_that_drives_it(project):
    run_through_day(project, 2, {2: {"shift": 30}}, settings={"adversarial": True})
    assert "adversarial" in set(project.read_report("drift_alerts")["kind"])
    incident = read_incidents(project).squeeze()
    assert incident.feature == "price" and incident.kind != "adversarial"


def test_a_text_and_its_measures_are_one_incident(project):
    rng = np.random.default_rng(1)

    def draw_reviews(words, length):
        return {"review": [" ".join(rng.choice(words, length + n % 3)) for n in range(300)]}

    sides = draw_reviews(list("abcdefgh"), 6), draw_reviews(["refund", "broken", "late", "never"], 20)
    project.run(project.load_monitors({"m": sides}, features={"review": {"type": "text"}}, adversarial=False))
    assert project.read_report("drift_alerts")["feature"].nunique() > 1
    assert read_incidents(project)["feature"].tolist() == ["review"]


def test_windows_without_labels_do_not_resolve_an_incident_of_the_model(project):
    def add_outcomes(rows, error):
        noise = np.random.default_rng(2).normal(size=len(rows))
        return rows.assign(prediction=rows["price"], target=rows["price"] + noise + error)

    days = [add_outcomes(make_day(number), error) for number, error in [(1, 0), (2, 9), (3, np.nan), (4, 0)]]
    settings = SETTINGS | {"prediction_column": "prediction", "target_column": "target", "adversarial": True}
    monitors = project.load_monitors({"sales": (add_outcomes(make_day(), 0), pd.concat(days))}, **settings)
    project.run(monitors, as_of="2024-03-04")
    assert sorted(read_incidents(project)["feature"].fillna("model")) == ["model", "target"]
    assert list_spans(project) == [(2, 2, "open")] * 2
    project.run(monitors, as_of="2024-03-05")
    assert read_incidents(project)["resolved_at"].tolist() == [get_day(5)] * 2


def test_an_error_is_an_incident_and_leaves_the_others_open(project):
    faults = {2: HALF_MISSING}
    run_through_day(project, 2, faults)
    for last_day in (3, 4):
        run_through_day(project, last_day, faults, settings={"production": "absent"}, succeeds=False)
    fault, error = read_incidents(project).itertuples()
    assert (fault.status, error.status, error.kind) == ("open", "open", "monitor_error")
    assert error.started_at == get_day(4) and "absent" in error.message
    run_through_day(project, 5, faults)
    assert read_incidents(project)["resolution"].tolist() == ["passed", "passed"]


def test_new_settings_decide_the_status_while_the_history_stays(project):
    faults = dict.fromkeys([2, 3, 4], SHIFTED)
    run_through_day(project, 3, faults)
    incident_id = read_id(project)
    for _ in range(2):
        run_through_day(project, 3, faults, settings={"min_effect": 0.9})
        assert len(project.read_report("drift_alerts")) == 2
        assert list_spans(project) == [(2, 2, "recomputed")]
    # A backfill knows nothing of the newest window under the new settings.
    project.run({"sales": SETTINGS | {"reference": "sales_r", "production": "sales_p"}}, as_of="2024-03-03")
    assert list_spans(project) == [(2, 2, "recomputed")]
    run_through_day(project, 4, faults)
    assert list_spans(project) == [(2, 4, "open")] and read_id(project) == incident_id


def test_an_incident_that_only_new_settings_show_goes_on_in_the_next_window(project):
    faults = dict.fromkeys([2, 3], SHIFTED)
    run_through_day(project, 2, faults, settings={"min_effect": 0.9})
    run_through_day(project, 2, faults)
    incident_id = read_id(project)
    run_through_day(project, 3, faults)
    assert list_spans(project) == [(3, 3, "open")] and read_id(project) == incident_id


def test_a_rebuild_keeps_the_ids_and_drops_the_incidents_that_are_gone(project):
    run_through_day(project, 4, dict.fromkeys([2, 4], HALF_MISSING))
    incident_id = read_incidents(project)["incident_id"][1]
    run_through_day(project, 4, dict.fromkeys([1, 4], HALF_MISSING), drift_rebuild=["sales"])
    assert list_spans(project) == [(1, 1, "passed"), (4, 4, "open")]
    incidents = read_incidents(project)
    assert incidents["is_historical"].tolist() == [True, False] and incidents["incident_id"][1] == incident_id


def test_incidents_end_with_their_monitor_but_not_when_it_sits_a_run_out(project):
    sides = make_day(), make_days(2, {2: HALF_MISSING})
    monitors = project.load_monitors(dict.fromkeys(["idle", "ended", "removed"], sides), **SETTINGS)
    project.run(monitors, as_of="2024-03-03")
    monitors = {"idle": monitors["idle"], "ended": monitors["ended"] | {"end": "2024-03-03"}}
    project.run(monitors, as_of="2024-03-09", drift_only=["ended"])
    incidents = read_incidents(project).set_index("monitor")
    assert incidents["resolution"].fillna("open").to_dict() == {
        "ended": "retired",
        "idle": "open",
        "removed": "retired",
    }


def test_an_incident_ends_when_the_next_version_passes_and_not_when_the_feed_stops(project):
    days = make_days(4, {2: HALF_MISSING, 3: {"row_count": 0}})
    days["version"] = np.where(days["day"] < get_day(3), "v1", "v2")
    monitors = project.load_monitors({"sales": (make_day(), days)}, **SETTINGS, version_column="version")
    for as_of, status in [("2024-03-03", "open"), ("2024-03-04", "open"), ("2024-03-05", "resolved")]:
        project.run(monitors, as_of=as_of)
        incident = read_incidents(project).set_index("monitor").loc["sales/v1"]
        assert incident.status == status
    assert incident.resolution == "passed"


@pytest.mark.parametrize("last_window", [HALF_MISSING, {"row_count": 0}], ids=["alerting", "no verdict"])
def test_a_snooze_holds_until_its_date(project, last_window):
    faults = {2: HALF_MISSING, 3: last_window, 4: last_window, 5: last_window}
    entry = {"feature": "price", "kinds": ["missing_values"], "until": "2024-03-04", "reason": "Ticket 7."}
    run_through_day(project, 2, faults)
    incident_id = read_id(project)
    for last_day, expected in [(3, ("accepted", "info", "Ticket 7.")), (5, ("open", "critical", ""))]:
        run_through_day(project, last_day, faults, settings={"accepted": [entry]})
        incident = (
            read_incidents(project).fillna({"accepted_reason": ""}).set_index("incident_id").loc[incident_id]
        )
        assert (incident.status, incident.severity, incident.accepted_reason) == expected


def test_a_harmless_alert_is_no_incident(project):
    run_through_day(project, 1, {})
    project.load(sales_p=make_days(2, {}).assign(coupon=1))
    project.run({"sales": SETTINGS | {"reference": "sales_r", "production": "sales_p"}}, as_of="2024-03-03")
    assert project.read_report("drift_alerts")["kind"].tolist() == ["new_column"]
    assert read_incidents(project).empty


def test_alerts_that_an_earlier_release_stored_become_incidents(project):
    faults = {2: HALF_MISSING}
    run_through_day(project, 3, faults)
    expected = read_incidents(project).drop(columns="computed_at")
    project.query("drop table main_drift.drift_incidents")
    for column in ("accepted_reason", "recommendation"):
        project.query(f"alter table main_drift.drift_alerts drop column {column}")
    run_through_day(project, 4, faults)
    pd.testing.assert_frame_equal(read_incidents(project).drop(columns="computed_at"), expected)
