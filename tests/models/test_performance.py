"""Tasks, metrics, alerts on harm, late labels and feature impact, on data whose truth is known."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from project import EmbeddedProject, assert_same_reports
from sklearn import metrics

import driftline

pytestmark = pytest.mark.ci

MODEL = {"prediction_column": "predicted", "target_column": "actual"}
WEEKLY = {"time_column": "at", "window": "7 days", "every": "7 days"}
PROBABILITIES = {"probability_columns": {0: "p0", 1: "p1", 2: "p2"}}
AS_OF = pd.Timestamp("2024-04-01")
PERFORMANCE_KEYS = {
    "drift_performance": "window_end, metric",
    "drift_segment_performance": "window_end, segment_value, metric",
    "drift_feature_impact": "window_end, feature",
    "drift_alerts": "window_end, feature, segment_value, kind",
}


def draw_regression(seed, size, shift=0.0, noise_shift=0.0):
    """The error grows with x. `follower` moves with x and adds nothing, and `noise` is irrelevant."""
    rng = np.random.default_rng(seed)
    x = rng.normal(shift, 1, size)
    rows = {"x": x, "follower": x + rng.normal(size=size), "noise": rng.normal(noise_shift, 1, size)}
    actual = 10 + x + rng.normal(0, np.exp(np.minimum(x, 3) / 2))
    return pd.DataFrame(rows | {"shop": rng.choice(["a", "b"], size), "predicted": 10 + x, "actual": actual})


def draw_binary(seed, size, shift=0.0, flipped_share=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(shift, 1, size)
    chance = 1 / (1 + np.exp(-3 * x))
    actual = (rng.random(size) < chance) != (rng.random(size) < flipped_share)
    shop = rng.choice(["a", "b"], size)
    return pd.DataFrame({"x": x, "shop": shop, "predicted": chance, "actual": actual.astype(int)})


def draw_multiclass(seed, size, scale=1.0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(0, scale, (2, size))
    odds = np.exp(np.column_stack([2 * x, 2 * z, -2 * x - 1]))
    chances = odds / odds.sum(axis=1, keepdims=True)
    actual = (rng.random((size, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    rows = pd.DataFrame({"x": x, "z": z, "predicted": chances.argmax(axis=1), "actual": actual})
    return rows.assign(**{f"p{index}": chances[:, index] for index in range(3)})


def add_weeks(rows, first_week, week_count):
    """Spread rows evenly over weeks, which count from AS_OF."""
    weeks = first_week + np.arange(len(rows)) * week_count / len(rows)
    return rows.assign(at=AS_OF + pd.to_timedelta(np.floor(weeks * 7 * 86400), "s"))


def get_week(rows):
    return (rows["at"] - AS_OF).dt.days // 7


def relabel(rows, labels, columns=("predicted", "actual")):
    return rows.assign(**{name: np.array(labels)[rows[name].astype(int)] for name in columns})


def draw_sales(seed, first_week, week_count, holiday_weeks=()):
    """Weekly errors vary by a tenth, and a holiday triples them."""
    rows, rng = (
        add_weeks(draw_regression(seed, 200 * week_count), first_week, week_count),
        np.random.default_rng(seed),
    )
    factors = rng.normal(1, 0.1, week_count)[get_week(rows) - first_week] * np.where(
        get_week(rows).isin(holiday_weeks), 3, 1
    )
    return rows.assign(actual=rows["predicted"] + factors * rng.normal(size=len(rows)))


def delay_labels(rows, as_of=AS_OF):
    """Positives are labelled after 3 days, and negatives after 21."""
    is_known = (as_of - rows["at"]).dt.days >= np.where(rows["actual"] == 1, 3, 21)
    return rows.assign(actual=rows["actual"].astype("Int64").where(is_known))


def read_tables(project):
    return {
        name: project.query(f"select * exclude (computed_at) from main_drift.{name} order by monitor, {key}")
        for name, key in PERFORMANCE_KEYS.items()
    }


def run_pairs(directory, pairs, **defaults):
    project = EmbeddedProject(directory)
    project.run(project.load_monitors(pairs, **MODEL | defaults))
    return read_tables(project)


def get_metrics(tables, monitor):
    rows = tables["drift_performance"]
    return rows[(rows["monitor"] == monitor) & ~rows["metric"].str.endswith("_drift")].set_index("metric")


def get_alerts(tables, monitor):
    rows = tables["drift_alerts"]
    rows = rows[(rows["monitor"] == monitor) & (rows["kind"] == "performance")]
    return rows.set_index((rows["window_start"] - AS_OF).dt.days // 7)


def score_classes(actual, predicted, **options):
    values = metrics.precision_recall_fscore_support(actual, predicted, zero_division=0, **options)
    return dict(zip(("precision", "recall", "f1"), values, strict=False)) | {
        "accuracy": metrics.accuracy_score(actual, predicted)
    }


def score_binary(rows, threshold=0.5):
    scores = score_classes(rows["actual"], (rows["predicted"] >= threshold).astype(int), average="binary")
    return scores | {"roc_auc": metrics.roc_auc_score(rows["actual"], rows["predicted"])}


BINARY, CLASSES = [draw_binary(seed, 600) for seed in (1, 2)], [draw_multiclass(seed, 600) for seed in (1, 2)]
HARD = [rows.assign(predicted=(rows["predicted"] >= 0.5).astype(int)) for rows in BINARY]
REGRESSION = [draw_regression(seed, 600) for seed in (1, 2)]
INCOMES, ANIMALS = ["<=50K", ">50K"], ["cat", "dog", "emu"]
CODINGS = {
    "regression": (*REGRESSION, {"segments": ["shop"]}),
    "rounded": tuple(
        rows.assign(predicted=(rows["predicted"] * 99).round(), actual=(rows["actual"] * 99).round())
        for rows in REGRESSION
    ),
    "probability": (*BINARY, {"segments": ["shop"]}),
    "percent": (
        *[rows.assign(predicted=100 * rows["predicted"]) for rows in BINARY],
        {"decision_threshold": 30},
    ),
    "logit": (*[rows.assign(predicted=3 * rows["x"]) for rows in BINARY], {"decision_threshold": 0}),
    "signs": tuple(relabel(rows, [-1, 1]) for rows in HARD),
    "signs_and_probability": tuple(relabel(rows, [-1, 1], ["actual"]) for rows in BINARY),
    "named_positive": (
        *[relabel(rows, INCOMES[::-1], ["actual"]) for rows in BINARY],
        {"positive_class": "<=50K"},
    ),
    "default_positive": tuple(relabel(rows, INCOMES, ["actual"]) for rows in BINARY),
    "two_words": tuple(relabel(rows, ["no", "yes"]) for rows in HARD),
    "integers": tuple(CLASSES),
    "declared": (
        *[relabel(rows, [0.5, 1.5, 2.5]) for rows in CLASSES],
        {"features": {"x": None, "actual": "categorical"}},
    ),
    "integers_and_probabilities": (*CLASSES, PROBABILITIES),
    "words_and_probabilities": (
        *[relabel(rows, ANIMALS) for rows in CLASSES],
        {"probability_columns": {"emu": "p2", "cat": "p0", "dog": "p1"}},
    ),
}


@pytest.fixture(scope="module")
def codings(tmp_path_factory):
    return run_pairs(tmp_path_factory.mktemp("codings"), CODINGS)


def assert_realized(tables, monitor, score, sides):
    for column, rows in zip(("reference_value", "realized_value"), sides, strict=True):
        expected = score(rows)
        assert get_metrics(tables, monitor)[column][list(expected)].to_dict() == pytest.approx(expected)


def test_regression_metrics_match_scikit_learn(codings):
    def score(rows):
        pair = rows["actual"], rows["predicted"]
        return {
            "mae": metrics.mean_absolute_error(*pair),
            "rmse": metrics.root_mean_squared_error(*pair),
            "mape": metrics.mean_absolute_percentage_error(*pair),
            "r2": metrics.r2_score(*pair),
            "bias": (rows["predicted"] - rows["actual"]).mean(),
        }

    for monitor in ("regression", "rounded"):
        assert_realized(codings, monitor, score, CODINGS[monitor][:2])


@pytest.mark.parametrize(
    "monitor", ["probability", "signs_and_probability", "named_positive", "default_positive"]
)
def test_a_probability_is_scored_against_any_two_labels(codings, monitor):
    def score(rows):
        return score_binary(rows) | {"log_loss": metrics.log_loss(rows["actual"], rows["predicted"])}

    assert_realized(codings, monitor, score, BINARY)


@pytest.mark.parametrize(("monitor", "probability"), [("percent", 0.3), ("logit", 0.5)])
def test_scores_on_another_scale_use_the_decision_threshold(codings, monitor, probability):
    assert_realized(codings, monitor, lambda rows: score_binary(rows, probability), BINARY)
    assert "log_loss" not in get_metrics(codings, monitor).index


@pytest.mark.parametrize("monitor", ["signs", "two_words"])
def test_two_predicted_labels_are_a_binary_task(codings, monitor):
    assert_realized(
        codings,
        monitor,
        lambda rows: score_classes(rows["actual"], rows["predicted"], average="binary"),
        HARD,
    )


@pytest.mark.parametrize(
    "monitor", ["integers", "declared", "integers_and_probabilities", "words_and_probabilities"]
)
def test_classes_get_macro_averages(codings, monitor):
    def score(rows):
        scores, chances = (
            score_classes(rows["actual"], rows["predicted"], average="macro"),
            rows[["p0", "p1", "p2"]],
        )
        if "probabilities" in monitor:
            scores["roc_auc"] = metrics.roc_auc_score(rows["actual"], chances, multi_class="ovr")
            scores["log_loss"] = metrics.log_loss(rows["actual"], chances)
            scores["pr_auc"] = metrics.average_precision_score(rows["actual"], chances)
        return scores

    assert_realized(codings, monitor, score, CLASSES)


def test_the_task_and_whether_it_was_inferred_are_stored(codings):
    tasks = codings["drift_performance"].groupby("monitor")[["task", "is_task_inferred"]].first()
    assert tasks.loc[["rounded", "signs", "percent", "integers"]].to_numpy().tolist() == [
        ["regression", True],
        ["binary", True],
        ["binary", False],
        ["multiclass", True],
    ]


def test_an_unchanged_model_is_estimated_within_its_interval_and_is_not_worse(codings):
    rows = codings["drift_performance"].dropna(subset="task")
    assert rows["estimated_value"].notna().all() and rows["is_worse"].notna().all()
    assert rows["concept_drift_detected"].mean() < 0.03 and not rows["alert"].any()


def test_segments_have_their_own_metrics(codings):
    rows = codings["drift_segment_performance"].query("monitor == 'probability' and segment_value == 'b'")
    tables = {"drift_performance": rows}
    assert_realized(tables, "probability", score_binary, [side.query("shop == 'b'") for side in BINARY])
    assert set(rows["labelled_rows"]) == {(BINARY[1]["shop"] == "b").sum()}


def test_versions_have_their_own_metrics():
    production = BINARY[1].rename(columns={"shop": "version"})
    report = driftline.compare(BINARY[0].drop(columns="shop"), production, version_column="version", **MODEL)
    actual = report.performance.query("metric == 'roc_auc'").set_index("monitor")["realized_value"]
    expected = {
        f"production/{name}": score_binary(rows)["roc_auc"] for name, rows in production.groupby("version")
    }
    assert actual.to_dict() == pytest.approx(expected)


RATINGS = REGRESSION[0].assign(
    predicted=(4 * REGRESSION[0]["predicted"]).round(),
    actual=(4 * REGRESSION[0]["predicted"] + REGRESSION[0]["noise"]).round(),
)


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        (CODINGS["percent"][0], {}, "Set decision_threshold"),
        (CODINGS["logit"][0], {}, "Set decision_threshold"),
        (BINARY[0], {"decision_threshold": 50}, "decision_threshold must be from 0 to 1"),
        (CODINGS["named_positive"][0], {}, "Set positive_class"),
        (CODINGS["named_positive"][0], {"positive_class": ">50k"}, "positive_class must be a label"),
        (CODINGS["named_positive"][0], {"task": "regression"}, "a regression task needs numbers"),
        (RATINGS, {}, "Set task to multiclass or regression"),
        (CLASSES[0], {"task": "binary"}, "a binary task needs two labels"),
        (CLASSES[0].assign(predicted=CLASSES[0]["p0"]), {"task": "multiclass"}, "needs a predicted label"),
        (CLASSES[0], {"probability_columns": {0: "p0", 1: "p1"}}, "must have each label"),
        (CLASSES[0].assign(p2=0.9), PROBABILITIES, "sum to 1"),
        (CLASSES[0], PROBABILITIES | {"positive_class": 1}, "probability_columns is for a multiclass task"),
        (BINARY[0], {"metric_limits": {"mae": {"max": 1}}}, "metrics that this binary model has; got 'mae'"),
        (BINARY[0], {"metric_limits": {"recall": 0.8}}, "metric_limits must be a map from metrics to bounds"),
        (BINARY[0], {"label_delay": "soon"}, "label_delay must be a number of hours"),
        (BINARY[0], {"task": "binary", "target_column": None}, "task needs target_column"),
    ],
)
def test_a_doubtful_task_is_an_error_that_names_the_fix(project, rows, settings, expected):
    monitors = project.load_monitors({"m": (rows, rows, MODEL | settings)}, adversarial=False)
    assert expected in project.run(monitors, succeeds=False)


TRAINING, SALES = draw_regression(3, 6000), draw_sales(1, -60, 52, holiday_weeks=[-45, -20])
WEEKS = draw_sales(2, -8, 8)
SHUFFLED = draw_regression(6, 1500, shift=8)
LOST_CLASS = draw_multiclass(4, 2000)
UNDERSHOOTING = WEEKS.assign(predicted=WEEKS["predicted"] * np.where(get_week(WEEKS) >= -5, 0.87, 1))
UNTIMED = {"adversarial": False}
HARMS = {
    "lasting": (SALES, UNDERSHOOTING, WEEKLY),
    "holiday": (SALES, draw_sales(2, -8, 8, holiday_weeks=[-4]), WEEKLY | UNTIMED),
    "new_holiday": (
        draw_sales(1, -60, 52),
        draw_sales(2, -8, 8, holiday_weeks=[-4]),
        WEEKLY | UNTIMED | {"every": "1 day"},
    ),
    "steady": (SALES, WEEKS, WEEKLY | UNTIMED),
    "rolling": (
        SALES,
        pd.concat([SALES[-1600:], UNDERSHOOTING]),
        WEEKLY | UNTIMED | {"reference": {"previous": "8 weeks"}},
    ),
    "covariate": (TRAINING, draw_regression(4, 2000, shift=1.4)),
    "unlabelled": (TRAINING, draw_regression(4, 2000, shift=1.4, noise_shift=1).drop(columns="actual")),
    "harmless": (TRAINING, draw_regression(5, 2000, noise_shift=1)),
    "shuffled": (TRAINING, SHUFFLED.assign(actual=SHUFFLED["actual"].to_numpy()[::-1] * 2)),
    "lost_class": (
        draw_multiclass(3, 4000),
        LOST_CLASS.assign(predicted=LOST_CLASS[["p0", "p1"]].to_numpy().argmax(axis=1)),
        {"features": ["x", "z"]},
    ),
    "rescaled": (BINARY[0], CODINGS["percent"][1], UNTIMED),
    "limited": (*BINARY, UNTIMED | {"metric_limits": {"recall": {"min": 0.95}, "accuracy": {"min": 0.5}}}),
    "flipped": (
        add_weeks(draw_binary(7, 8 * 3750), -18, 8),
        add_weeks(draw_binary(8, 10 * 3750, flipped_share=0.04), -10, 10),
        WEEKLY | UNTIMED,
    ),
}


@pytest.fixture(scope="module")
def harms(tmp_path_factory):
    return run_pairs(tmp_path_factory.mktemp("harms"), HARMS)


@pytest.mark.parametrize("monitor", ["lasting", "rolling"])
def test_a_lasting_rise_alerts_by_its_second_week_and_becomes_critical(harms, monitor):
    severities = get_alerts(harms, monitor)["severity"]
    assert severities.index.min() >= -5 and severities[[-4, -3]].tolist() == ["warning", "critical"]


def test_a_change_of_relation_is_named(harms):
    assert "relation to the target has changed" in get_alerts(harms, "lasting")["message"][-1]
    impacts = harms["drift_feature_impact"].query("monitor == 'lasting' and window_end == @AS_OF")
    assert len(impacts) == 4 and not impacts["is_harmless"].any()


def test_one_holiday_week_is_at_most_a_warning(harms):
    assert get_alerts(harms, "holiday")["severity"].to_dict() == {-4: "warning"}
    assert set(get_alerts(harms, "new_holiday")["severity"]) == {"warning"}


def test_ordinary_weeks_do_not_alert(harms):
    assert get_alerts(harms, "steady").empty
    assert get_metrics(harms, "steady").loc["mae", "is_worse"].tolist() == [False] * 8


def test_a_covariate_shift_alerts_with_its_size_and_its_cause(harms):
    [message], mae = get_alerts(harms, "covariate")["message"], get_metrics(harms, "covariate").loc["mae"]
    assert f"{mae['realized_value'] / mae['reference_value'] - 1:.0%} higher" in message
    assert "The change in the features explains it. Most of that comes from x." in message
    assert mae["is_worse"] and not mae["concept_drift_detected"]


def test_an_estimate_alerts_without_labels(harms):
    [(severity, message)] = get_alerts(harms, "unlabelled")[["severity", "message"]].to_numpy()
    assert severity == "warning" and "MAE is estimated at" in message


def test_drift_is_ranked_by_its_harm(harms):
    rows = harms["drift_feature_impact"].query("monitor == 'unlabelled'").set_index("feature")
    mae = get_metrics(harms, "covariate").loc["mae"]
    assert rows.loc["x", "impact_rank"] == 1
    assert rows["is_harmless"].to_dict() == {"x": False, "follower": True, "noise": True, "shop": True}
    assert rows["expected_change"].sum() == pytest.approx(
        mae["realized_value"] - mae["reference_value"], rel=0.2
    )


def test_harmless_drift_is_called_harmless(harms):
    assert "expected to be harmless" in get_metrics(harms, "harmless").loc["mae", "note"]
    assert get_alerts(harms, "harmless").empty


def test_harm_alerts_where_the_sides_do_not_overlap(harms):
    [message] = get_alerts(harms, "shuffled")["message"]
    assert "MAE is " in message and "Cause unknown" in message


def test_a_class_that_is_never_predicted_alerts(harms):
    [message] = get_alerts(harms, "lost_class")["message"]
    assert "never predicts 1 of the classes" in message
    assert get_metrics(harms, "lost_class").loc["f1", "is_worse"]


def test_probabilities_that_leave_their_range_alert(harms):
    [message] = get_alerts(harms, "rescaled")["message"]
    assert "probabilities are missing or outside 0 to 1" in message


def test_a_metric_limit_alerts(harms):
    [(severity, message)] = get_alerts(harms, "limited")[["severity", "message"]].to_numpy()
    assert severity == "critical" and "below its limit of 0.95" in message
    assert get_metrics(harms, "limited").query("alert").index.tolist() == ["recall"]


def test_four_percent_of_flipped_labels_are_caught(harms):
    assert len(get_alerts(harms, "flipped")) >= 8


LATE_REFERENCE, LATE_LOG = (
    draw_binary(9, 4000, shift=-0.8),
    add_weeks(draw_binary(10, 6000, shift=-0.8), -6, 6),
)


def run_late(project, log, as_of=AS_OF, **settings):
    monitors = project.load_monitors({"m": (LATE_REFERENCE, log)}, **MODEL | WEEKLY | UNTIMED | settings)
    project.run(monitors, as_of=str(as_of))
    return read_tables(project)


@pytest.mark.parametrize("settings", [{}, {"label_delay": "21 days"}])
def test_incomplete_labels_are_provisional_and_do_not_alert(project, settings):
    log = delay_labels(LATE_LOG)
    tables = run_late(project, log, metric_limits={"accuracy": {"min": 0.8}}, **settings)
    rows = get_metrics(tables, "m").loc["accuracy"]
    assert rows["is_provisional"].tolist() == [False] * 3 + [True] * 3
    assert rows["label_coverage"].tolist() == pytest.approx(
        log["actual"].notna().groupby(get_week(log)).mean()
    )
    assert rows["realized_value"].iloc[-1] < 0.75 and rows["is_worse"].iloc[3:].isna().all()
    assert tables["drift_alerts"].query("kind == 'performance' or feature == 'actual'").empty


def test_a_young_log_is_provisional_throughout(project):
    tables = run_late(project, delay_labels(LATE_LOG[3000:]))
    assert get_metrics(tables, "m")["is_provisional"].all() and get_alerts(tables, "m").empty


def test_harm_that_missing_labels_cannot_explain_alerts(project):
    wrong = (1 - LATE_LOG["actual"]).astype("Int64").where(LATE_LOG.index % 2 == 0)
    log = LATE_LOG.assign(actual=wrong.where(get_week(LATE_LOG) == -1, LATE_LOG["actual"]))
    [message] = get_alerts(run_late(project, log), "m")["message"]
    assert "accuracy is at best" in message and "labels cover 50%" in message


@pytest.mark.parametrize("settings", [{}, {"reference": {"previous": "2 weeks"}}, {"label_delay": "2 weeks"}])
@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_runs(project, tmp_path, settings):
    settings |= {"segments": ["shop"]}
    log = LATE_LOG.assign(predicted=LATE_LOG["predicted"].where(get_week(LATE_LOG) < -3, 0.3))
    for week in (-2, -1, 0, 1):
        as_of = AS_OF + pd.Timedelta(weeks=week)
        rows = delay_labels(log, min(as_of, AS_OF))
        actual = run_late(project, rows[rows["at"] < as_of], as_of, **settings)
    expected = run_late(EmbeddedProject(tmp_path), rows, as_of, **settings)
    for tables in (expected, actual):
        tables["drift_alerts"] = tables["drift_alerts"].query("kind == 'performance'").reset_index(drop=True)
    assert_same_reports(expected, actual)


def test_a_window_under_old_settings_takes_its_late_labels(project):
    before = run_late(project, delay_labels(LATE_LOG), segments=["shop"])
    after = run_late(project, LATE_LOG, segments=["shop"], min_rows=60)
    for name in ("drift_performance", "drift_segment_performance"):
        assert before[name]["is_provisional"].any() and not after[name]["is_provisional"].any()
        assert set(after[name]["label_coverage"]) == {1}
        assert after[name]["reference_value"].equals(before[name]["reference_value"])
    newest = (
        after["drift_segment_performance"].query("metric == 'accuracy' and segment_value == 'a'").iloc[-1]
    )
    expected = score_binary(LATE_LOG[get_week(LATE_LOG) == -1].query("shop == 'a'"))["accuracy"]
    assert newest["realized_value"] == pytest.approx(expected)


def test_personal_labels_appear_in_no_table(project):
    emails = [f"{name}@example.com" for name in ANIMALS]
    pair = [relabel(rows, emails) for rows in HARMS["lost_class"][:2]]
    project.run(project.load_monitors({"m": (*pair, MODEL | {"features": ["x"]})}))
    assert len(get_alerts(read_tables(project), "m")) == 1
    tables = project.query("select schema_name, table_name from duckdb_tables() where schema_name <> 'main'")
    for schema, table in tables.to_numpy():
        assert "example.com" not in project.query(f"from {schema}.{table}").to_csv(), table


def test_untidy_outcomes_get_metrics_or_null(tmp_path):
    reference, production = REGRESSION
    is_odd = production.index % 5 == 0
    tables = run_pairs(
        tmp_path,
        {
            "infinite": (reference, production.assign(actual=production["actual"].mask(is_odd, np.inf))),
            "huge": tuple(
                rows.assign(actual=rows["actual"] * 1e140, predicted=rows["predicted"] * 1e140 + 0.5)
                for rows in REGRESSION
            ),
            "perfect": tuple(rows.assign(actual=rows["predicted"]) for rows in REGRESSION),
            "no_prediction": (reference, production.assign(predicted=np.nan)),
            "empty": (reference, production[:0]),
            "one_class": (BINARY[0].assign(actual=0), BINARY[1]),
            "new_class": (
                CLASSES[0],
                CLASSES[1].assign(
                    actual=CLASSES[1]["actual"].mask(is_odd, 7),
                    predicted=CLASSES[1]["predicted"].mask(is_odd, 8),
                ),
                PROBABILITIES,
            ),
            "new_segment": (reference, production.assign(shop="c"), {"segments": ["shop"]}),
            "few_labels": (
                reference.assign(actual=reference["actual"].where(reference.index < 3)),
                production,
            ),
            "constant": tuple(rows.assign(predicted=0.5, x=1.5) for rows in BINARY),
        },
    )
    verdicts = (
        tables["drift_performance"].query("metric in ('mae', 'accuracy')").set_index("monitor")["is_worse"]
    )
    assert set(verdicts.index[verdicts.isna()]) == {"no_prediction", "empty", "few_labels"}
    assert set(verdicts.index[verdicts.fillna(False)]) == {"new_class"}


def test_a_monitor_without_a_model_imports_no_estimator():
    script = (
        "import sys, pandas, driftline; rows = pandas.DataFrame({'x': range(99)}) % 7;"
        "driftline.compare(rows, rows, adversarial=False);"
        "print([name for name in ('sklearn', 'driftline.statistics.totals') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
