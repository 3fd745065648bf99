"""Verdicts on a model that depend on its segments, on its earlier windows, or on stored expectations."""

import numpy as np
import pandas as pd
import pytest
from project import EmbeddedProject
from sklearn import metrics

AS_OF = pd.Timestamp("2024-04-01")
SETTINGS = {
    "prediction_column": "predicted",
    "target_column": "actual",
    "time_column": "at",
    "window": "7 days",
    "every": "7 days",
    "features": ["x"],
    "adversarial": False,
}
ROLLING = {"reference": {"previous": "4 weeks"}}
TABLES = ("performance", "segment_performance", "alerts", "checks", "incidents", "latest")


def add_weeks(rows, week_count, end_week=0):
    """Spread rows evenly over the weeks before `end_week`, which counts from AS_OF."""
    weeks = end_week - week_count + np.arange(len(rows)) * week_count / len(rows)
    return rows.assign(at=AS_OF + pd.to_timedelta(np.floor(weeks * 7 * 86400), "s"))


def get_weeks(times):
    return (times - AS_OF).dt.days // 7


def draw_errors(seed, scales, end_week=0, spread=3):
    """Return 300 rows a week, whose errors have each week's scale."""
    rng, size = np.random.default_rng(seed), 300 * len(scales)
    x = rng.normal(size=size)
    rows = {"x": x, "shop": rng.choice(["a", "b", "c", "d"], size), "predicted": spread * x}
    errors = rng.normal(0, np.repeat(scales, 300))
    return add_weeks(pd.DataFrame(rows | {"actual": spread * x + errors}), len(scales), end_week)


def draw_scores(seed, size):
    """One row in 20 is in group 0, and 40 small groups share the rest. Scores have ties."""
    rng = np.random.default_rng(seed)
    x, group = rng.normal(size=size), np.where(rng.random(size) < 0.05, 0, rng.integers(1, 41, size))
    chance = 1 / (1 + np.exp(1 - 2 * x))
    actual = (rng.random(size) < chance).astype(int)
    return pd.DataFrame({"x": x, "group": group.astype(str), "predicted": chance.round(2), "actual": actual})


def draw_autocorrelated_scales(count):
    scales = [0.0]
    for step in np.random.default_rng(1).normal(0, 0.15, count - 1):
        scales.append(0.7 * scales[-1] + step)
    return np.exp(scales)


def add_versions(rows, rollout_week):
    return rows.assign(version=np.where(get_weeks(rows["at"]) < rollout_week, "v1", "v2"))


def run_week(project, pairs, week=0):
    """Run at the start of `week`, and return the reports with the week of each window."""
    as_of = AS_OF + pd.Timedelta(weeks=week)
    project.run(project.load_monitors(pairs, **SETTINGS), as_of=str(as_of))
    tables = {name: project.query(f"from main_drift.drift_{name}") for name in TABLES}
    for name, rows in tables.items():
        rows["family"] = rows["monitor"].str.replace("/.*", "", regex=True)
        if "window_start" in rows:
            tables[name] = rows.assign(week=get_weeks(rows["window_start"])).sort_values("week")
    return tables


def select_rows(tables, name, monitor, condition="family == family"):
    rows = tables[name]
    return rows[rows["family"] == monitor].query(condition)


def get_alerts(tables, monitor):
    return select_rows(tables, "alerts", monitor, "kind == 'performance'")


def get_incidents(tables, monitor):
    return select_rows(tables, "incidents", monitor, "kind == 'performance'")


def get_metric(tables, monitor, metric):
    return select_rows(tables, "performance", monitor, f"metric == '{metric}'").set_index("week")


def get_status(tables, monitor):
    return select_rows(tables, "latest", monitor)["model_status"].dropna().tolist()


REFERENCE = draw_errors(0, np.ones(8), -20)
SCORED, SCORES = draw_scores(1, 8000), add_weeks(draw_scores(2, 12_000), 3)
IS_HALVED = (SCORES["group"] == "0") & (get_weeks(SCORES["at"]) == -1)
HALVED = SCORES.assign(predicted=SCORES["predicted"] * np.where(IS_HALVED, 0.45, 1))
GROUPS, RECALL_LIMIT = {"segments": ["group"]}, {"metric_limits": {"recall": {"min": 0.6}}}
SCALES = draw_autocorrelated_scales(22)
WRONG = draw_errors(3, [1] * 6 + [7] * 6)
TRIPLED = draw_errors(16, [3, 3])
# The estimate of the second week is an extrapolation, so that week cannot show a cause.
TRIPLED["x"] += 10 * (TRIPLED.index >= 300)
BACKFILL = {
    "healthy_groups": (SCORED, SCORES, GROUPS | RECALL_LIMIT),
    "halved": (SCORED, HALVED[-4000:], GROUPS),
    "halved_with_limit": (SCORED, HALVED[-4000:], GROUPS | RECALL_LIMIT),
    "vanished": (
        SCORED,
        pd.concat(
            [
                HALVED.assign(at=HALVED["at"] - pd.Timedelta(weeks=1))[-4000:],
                SCORES[-4000:].query("group != '0'"),
            ]
        ),
        GROUPS,
    ),
    "sevenfold": (REFERENCE, draw_errors(4, [1, 7, 7, 1]), {"segments": ["shop"]}),
    "noisy_rise": (
        draw_errors(5, np.random.default_rng(5).normal(1, 0.12, 26), -20),
        draw_errors(6, [1, 1.6, 1.45, 1.5, 1.2, 1.35, 1.25, 1.3, 1.6, 0.75, 1]),
    ),
    "narrow_target": (REFERENCE, draw_errors(7, [0.95, 0.95, 2], spread=1)),
    "rolling": (REFERENCE, WRONG, ROLLING),
    "rollout": (REFERENCE, add_versions(WRONG, -4), ROLLING | {"version_column": "version"}),
    "untimed": (
        draw_errors(8, SCALES[:16]).drop(columns="at"),
        draw_errors(9, SCALES[16:]),
        {"adversarial": True},
    ),
    "short": (draw_errors(8, SCALES[12:16], -12), draw_errors(9, SCALES[16:]), {"adversarial": True}),
    "partly_labelled": (
        REFERENCE[-1200:],
        TRIPLED.assign(actual=TRIPLED["actual"].mask(TRIPLED.index >= 573)),
        {"adversarial": True, "label_delay": "7 days"},
    ),
    "independent": (REFERENCE[-1200:], draw_errors(10, [1, 2]), {"adversarial": True}),
}


@pytest.fixture(scope="module")
def backfill(tmp_path_factory):
    return run_week(EmbeddedProject(tmp_path_factory.mktemp("backfill")), BACKFILL)


def test_pr_auc_and_specificity_match_scikit_learn(backfill):
    window = SCORES[get_weeks(SCORES["at"]) == -1]
    for column, rows in (("reference_value", SCORED), ("realized_value", window)):
        expected = {
            "pr_auc": metrics.average_precision_score(rows["actual"], rows["predicted"]),
            "specificity": metrics.recall_score(rows["actual"], rows["predicted"] >= 0.5, pos_label=0),
        }
        actual = {name: get_metric(backfill, "healthy_groups", name)[column][-1] for name in expected}
        assert actual == pytest.approx(expected, rel=1e-9)


def test_small_healthy_segments_neither_alert_nor_breach_a_limit_by_chance(backfill):
    recalls = select_rows(backfill, "segment_performance", "healthy_groups", "metric == 'recall'")
    assert (recalls["realized_value"] < 0.6).sum() > 10 and recalls["is_worse"].notna().mean() > 0.9
    assert get_alerts(backfill, "healthy_groups").empty


@pytest.mark.parametrize(
    ("monitor", "severity"),
    [("halved", "warning"), ("halved_with_limit", "critical"), ("vanished", "warning")],
)
def test_a_worse_segment_alerts_and_is_named(backfill, monitor, severity):
    [incident] = get_incidents(backfill, monitor).itertuples()
    assert (incident.status, incident.severity, incident.segment_value) == ("open", severity, "0")
    assert "Where group is 0" in incident.message and get_status(backfill, monitor) == ["worse"]


def test_seven_times_the_error_is_critical_at_once_and_names_no_segment(backfill):
    alerts = get_alerts(backfill, "sevenfold")
    assert alerts[["week", "severity"]].to_numpy().tolist() == [[-3, "critical"], [-2, "critical"]]
    assert get_incidents(backfill, "sevenfold")["resolution"].tolist() == ["passed"]


def test_a_lasting_rise_is_one_incident(backfill):
    mae = get_metric(backfill, "noisy_rise", "mae")
    assert (mae["realized_value"] < mae["alert_threshold"]).loc[-10:-3].sum() >= 3
    assert get_alerts(backfill, "noisy_rise")["week"].tolist() == list(range(-10, -2))
    assert get_incidents(backfill, "noisy_rise")["resolution"].tolist() == ["passed"]


def test_r2_is_worse_only_if_the_error_is(backfill):
    r2 = get_metric(backfill, "narrow_target", "r2")
    assert (r2["realized_value"] < r2["alert_threshold"]).all()
    assert r2["is_worse"].tolist() == [False, False, True]


@pytest.mark.parametrize("monitor", ["rolling", "rollout"])
def test_a_rolling_baseline_takes_in_an_error_only_as_a_new_level(backfill, monitor):
    alerts, mae = get_alerts(backfill, monitor), get_metric(backfill, monitor, "mae")
    assert alerts["week"].tolist() == [-6, -5, -4, -3] and set(alerts["severity"]) == {"critical"}
    assert mae["reference_value"].loc[-6:-3].nunique() == 1
    assert get_incidents(backfill, monitor)["resolution"].tolist() == ["new_level"]


@pytest.mark.parametrize("monitor", ["untimed", "short"])
def test_an_error_that_varies_by_an_unknown_amount_has_no_interval(backfill, monitor):
    mae = get_metric(backfill, monitor, "mae")
    assert mae["estimated_value"].notna().all() and not mae["concept_drift_detected"].any()
    assert mae["note"][mae["estimate_low"].isna()].str.startswith("No interval").all()


def test_a_short_reference_with_a_steady_error_has_intervals(backfill):
    verdicts = get_metric(backfill, "independent", "mae")["concept_drift_detected"]
    assert verdicts.tolist() == [False, True]


def test_an_incident_keeps_the_cause_that_complete_labels_have_shown(backfill):
    [message] = get_incidents(backfill, "partly_labelled")["message"]
    assert "Cause unknown: labels cover 91%" in get_alerts(backfill, "partly_labelled")["message"].iloc[-1]
    assert "MAE is at best" in message and "the features do not explain it" in message


def hide_labels(rows, week, delay_weeks):
    """Return the log as of the start of `week`."""
    rows = rows[get_weeks(rows["at"]) < week]
    return rows.assign(actual=rows["actual"].where(get_weeks(rows["at"]) < week - delay_weeks))


def list_late_pairs(week, is_retrained):
    """The errors of the retrained reference are as large as the fault's, so only stored ones show it."""
    reference = draw_errors(11, np.full(8, 7), -20) if is_retrained else REFERENCE
    late, log = {"label_delay": "7 days"}, draw_errors(12, [1, 1, 7, 7, 7], -2)
    drifted = log.assign(x=log["x"] + 0.5)
    in_one_shop = log.assign(
        actual=log["actual"].where(log["shop"] == "a", log["predicted"] + log["x"][::-1].to_numpy())
    )
    return {
        "retrained": (reference, hide_labels(drifted, week, 1), late | {"adversarial": True}),
        "limited": (reference, hide_labels(log, week, 1), late | {"metric_limits": {"mae": {"max": 3}}}),
        "segmented": (reference, hide_labels(in_one_shop, week, 1), late | {"segments": ["shop"]}),
        "rolling": (REFERENCE, hide_labels(WRONG, week, 0), ROLLING),
        "rollout": (
            REFERENCE,
            hide_labels(add_versions(WRONG, -4), week, 0),
            ROLLING | {"version_column": "version"},
        ),
        "changed": (
            REFERENCE,
            hide_labels(WRONG, week, 1),
            ROLLING | late | {"min_rows": 50 + 10 * is_retrained},
        ),
    }


@pytest.fixture(scope="module")
def weekly_runs(tmp_path_factory):
    """The reports of three runs. The first ends with the first faulty week of `retrained`, unlabelled."""
    project = EmbeddedProject(tmp_path_factory.mktemp("weekly"))
    return [run_week(project, list_late_pairs(week, week > -4), week) for week in (-4, -3, -1)]


def test_labels_that_arrive_after_a_retraining_are_judged_by_the_stored_expectations(weekly_runs):
    before, after = (get_metric(tables, "retrained", "mae").loc[-5] for tables in weekly_runs[:2])
    assert pd.isna(before["is_worse"]) and "harmless" in before["note"]
    assert after["is_worse"] and after["alert"] and after["concept_drift_detected"] and pd.isna(after["note"])
    columns = ["reference_value", "alert_threshold", "estimated_value"]
    assert after[columns].tolist() == pytest.approx(before[columns].tolist())


def test_late_labels_past_a_limit_are_critical(weekly_runs):
    [incident] = get_incidents(weekly_runs[1], "limited").itertuples()
    assert incident.severity == "critical" and "above its limit of 3" in incident.message
    assert get_status(weekly_runs[1], "limited") == ["worse"]


def test_late_labels_give_segments_a_verdict(weekly_runs):
    rows = select_rows(weekly_runs[1], "segment_performance", "segmented", "metric == 'mae' and week == -5")
    assert rows.set_index("segment_value")["is_worse"].to_dict() == {
        "a": True,
        "b": False,
        "c": False,
        "d": False,
    }
    assert get_incidents(weekly_runs[1], "segmented")["segment_value"].tolist() == ["a"]


@pytest.mark.parametrize("monitor", ["rolling", "rollout"])
def test_several_runs_give_the_verdicts_of_one_backfill(weekly_runs, backfill, monitor):
    columns = ["reference_value", "alert_threshold", "is_worse", "worse_since", "severity"]
    expected, actual = (
        get_metric(each, monitor, "mae").loc[:-2, columns] for each in (backfill, weekly_runs[-1])
    )
    pd.testing.assert_frame_equal(expected, actual)
    assert get_incidents(weekly_runs[1], monitor)["status"].tolist() == ["open"]
    assert get_incidents(weekly_runs[2], monitor)["resolution"].tolist() == ["new_level"]


def test_a_changed_setting_does_not_end_an_incident_under_a_rolling_baseline(weekly_runs):
    assert get_alerts(weekly_runs[-1], "changed")["week"].tolist() == [-6, -5, -4, -3]
    assert get_incidents(weekly_runs[-1], "changed")["status"].tolist() == ["open"]


def test_the_newest_window_keeps_the_verdict_of_its_late_labels(project):
    log, late = draw_errors(13, [1, 7]), {"label_delay": "7 days"}
    run_week(project, {"m": (REFERENCE, hide_labels(log, 0, 1), late)})
    # A second retraining makes the last run compute the newest window again.
    for seed in (14, 15):
        tables = run_week(project, {"m": (draw_errors(seed, np.full(8, 7), -20), log, late)})
        assert get_incidents(tables, "m")[["status", "severity"]].to_numpy().tolist() == [
            ["open", "critical"]
        ]
        assert get_status(tables, "m") == ["worse"]
