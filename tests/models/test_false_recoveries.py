"""Windows that look healthy only because the evidence of a fault is absent or small."""

import numpy as np
import pandas as pd
import pytest
from daily_logs import (
    ROLLING,
    TIMED,
    change_days,
    erase_values,
    list_alert_days,
    make_log,
    read_health,
    read_rows,
    run_after,
)
from feeds import get_day

MODEL = {"prediction_column": "prediction", "target_column": "label"}


def add_columns(log):
    """Add a category that is `a` in 86% of the rows, a segment, and a classifier that is right in 90%."""
    rng = np.random.default_rng(len(log))
    is_positive = log["y"] > 0
    return log.assign(
        category=rng.choice(["a", "b", "c"], len(log), p=[0.86, 0.1, 0.04]),
        shop=np.where(np.arange(len(log)) % 3, "large", "small"),
        prediction=is_positive.astype(float),
        label=(is_positive ^ (rng.random(len(log)) < 0.1)).astype(float),
    )


def invert_labels(labels):
    return 1 - labels


REFERENCE, LOG = add_columns(make_log(-13, 0, seed=1)), add_columns(make_log(1, 20))
IS_SMALL_SHOP, IS_LAST_DAY = LOG["shop"] == "small", LOG["day"] == get_day(20)
STUCK = change_days(LOG, 10, 20, category=lambda values: "a")
FAULTY_SHOP = change_days(LOG, 18, 20, x=lambda x: x.where(~IS_SMALL_SHOP, x + 1.2))


def add_canary(last_day, row_count, **changes):
    canary = change_days(add_columns(make_log(15, last_day, row_count, version="v2")), 15, 18, **changes)
    return pd.concat([LOG.assign(version="v1"), canary])


SEGMENTED, VERSIONED = (
    TIMED | {"segments": ["shop"], "features": ["x"]},
    TIMED | {"version_column": "version"},
)
MONITORS = {
    "stuck": (STUCK, TIMED),
    "stuck_rolling": (STUCK, ROLLING),
    "segment_shrinks": (FAULTY_SHOP[~(IS_SMALL_SHOP & IS_LAST_DAY & (LOG.index % 2 == 0))], SEGMENTED),
    "segment_absent": (
        change_days(LOG, 18, 20, x=lambda x: x.where(~IS_SMALL_SHOP))[~(IS_SMALL_SHOP & IS_LAST_DAY)],
        SEGMENTED | {"accepted": [{"kinds": ["no_data"], "reason": "Closed."}]},
    ),
    "inverted_canary": (add_canary(20, 40, label=invert_labels), VERSIONED | MODEL),
    "rolled_back": (add_canary(18, 100, x=erase_values), VERSIONED),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    pairs = {name: (REFERENCE, *entry) for name, entry in MONITORS.items()}
    run_after(shared_project, shared_project.load_monitors(pairs), 20)
    return shared_project


@pytest.mark.parametrize("monitor", ["stuck", "stuck_rolling"])
def test_a_category_that_is_stuck_at_its_mode_is_one_open_incident(reports, monitor):
    assert list_alert_days(reports, monitor) == list(range(10, 21))
    assert read_rows(reports, "incidents", monitor)["status"].tolist() == ["open"]


@pytest.mark.parametrize("monitor", ["segment_shrinks", "segment_absent"])
def test_an_incident_stays_open_while_its_segment_cannot_be_checked(reports, monitor):
    assert read_rows(reports, "incidents", monitor).query("feature == 'x'")["status"].tolist() == ["open"]


def test_small_segments_are_listed_as_not_checked(reports):
    assert "some segments" in read_health(reports, "segment_shrinks")["not_checked"]


def test_wrong_labels_alert_in_a_small_canary_until_they_end(reports):
    [incident] = read_rows(reports, "incidents", "inverted_canary").to_dict("records")
    assert (incident["kind"], incident["window_count"], incident["resolution"]) == (
        "performance",
        4,
        "passed",
    )


def test_a_rollback_is_no_recovery(reports):
    assert read_rows(reports, "incidents", "rolled_back")["resolution"].tolist() == ["retired"]


def test_labels_that_are_lost_or_overdue_show_no_healthy_model(project):
    wrong = change_days(LOG, 10, 10, label=invert_labels)
    settings = TIMED | MODEL | {"features": ["x"], "label_delay": "1 day"}
    overdue = change_days(LOG, 8, 20, label=erase_values)
    monitors = project.load_monitors(
        {"lost": (REFERENCE, wrong), "overdue": (REFERENCE, overdue)}, **settings
    )
    run_after(project, monitors, 10)
    project.load(lost_p=change_days(wrong, 10, 20, label=erase_values))
    for day in (10, 12):
        run_after(project, monitors, day)
        assert read_health(project, "lost")[["health", "model_status"]].tolist() == ["alert", "worse"]
        assert read_health(project, "overdue")["model_status"] == "unknown"
