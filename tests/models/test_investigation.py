"""Segments, model impact, weights and splits, on data whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

pytestmark = pytest.mark.slow

rng = np.random.default_rng(6)
SHOPS = [f"s{i}" for i in range(10)]
USUAL = np.array([0.03, 0.07, *[0.9 / 8] * 8])


def draw_shops(size, mix=USUAL, faulty=None):
    shop = rng.choice(10, size, p=mix)
    x = rng.normal(shop / 3, 1) + 1.5 * (shop == faulty)
    return pd.DataFrame({"shop": np.array(SHOPS)[shop], "x": x, "noise": rng.normal(size=size)})


def draw_regression(size, shift=0.0, concept=0.0):
    """The model's error grows with x, so a shift in x changes it with no change of concept."""
    x, z = rng.normal(shift, 1, size), rng.normal(size=size)
    kind = rng.choice(["a", "b", None], size, p=[0.5 - shift / 50, 0.4, 0.1 + shift / 50])
    actual = x + rng.normal(0, np.exp(np.minimum(x, 3) / 2)) + concept * z
    return pd.DataFrame(
        {"key": [f"k{i}" for i in range(size)], "x": x, "z": z, "kind": kind, "guess": x, "actual": actual}
    )


def draw_classification(size, shift=0.0, flipped=False):
    x = rng.normal(shift, 1, size)
    chance = 1 / (1 + np.exp(-2 * x))
    return pd.DataFrame(
        {"x": x, "guess": chance.round(2), "actual": (rng.random(size) < chance) != (flipped & (x > 1))}
    )


def draw_trend(first, last, slope):
    days = rng.uniform(first, last, int(60 * (last - first)))
    at = pd.Timestamp("2024-04-01") + pd.to_timedelta(days, "D")
    store = rng.integers(30, size=len(days)).astype(str)
    return pd.DataFrame(
        {"at": at, "x": rng.normal(slope * days), "z": rng.normal(size=len(days)), "store": store}
    )


MODEL = {"prediction_column": "guess", "target_column": "actual", "exclude": ["key"]}
BINARY = MODEL | {"exclude": []}
SPLITS = {"random": "random", "recent": "time", "stores": {"group": "store"}, "high": {"where": "z > 1"}}
SPLITTING = {"time_column": "at", "start": "2024-03-25", "features": ["x", "z"], "splits": SPLITS}
TRAINING = draw_regression(30_000)
PAIRS = {
    "fault": (draw_shops(30_000), draw_shops(10_000, faulty=0), {"segments": ["shop"], "exclude": ["shop"]}),
    "lost_shop": (
        draw_shops(30_000),
        draw_shops(5000).query("shop != 's0'"),
        {"segments": ["shop"], "adversarial": False},
    ),
    "mix": (
        draw_shops(30_000),
        draw_shops(10_000, mix=np.array([0.3, 0.3, *[0.05] * 8])),
        {"segments": ["shop"]},
    ),
    "covariate": (TRAINING, draw_regression(8000, 1), MODEL | {"id_column": "key"}),
    "concept": (TRAINING, draw_regression(8000, 1, concept=2), MODEL),
    "unlabelled": (TRAINING, draw_regression(3000, 1).drop(columns="actual"), MODEL),
    "apart": (TRAINING, draw_regression(3000, 8), MODEL),
    "binary": (draw_classification(20_000), draw_classification(6000, 1.2), BINARY),
    "binary_concept": (draw_classification(20_000), draw_classification(6000, 1.2, flipped=True), BINARY),
    "trend": (draw_trend(-107, -7, 0.02), draw_trend(-7, 0, 0.02), SPLITTING),
    "steady": (draw_trend(-107, -7, 0), draw_trend(-7, 0, 0), SPLITTING),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    shared_project.run(shared_project.load_monitors(PAIRS))
    return {name: table.set_index("monitor") for name, table in shared_project.read_reports().items()}


def get_metrics(reports, monitor):
    return reports["drift_performance"].loc[monitor].set_index("metric")


def test_a_fault_in_a_small_segment_is_found_and_ranked_first(reports):
    assert not reports["drift_features"].loc["fault", "alert"].any()
    alerting = reports["drift_segments"].loc["fault"].query("alert")
    assert alerting[["segment_value", "feature", "segment_rank"]].to_numpy().tolist() == [["s0", "x", 1]]
    assert reports["drift_alerts"].loc["fault", "message"].startswith("Where shop is s0, x ")
    assert reports["drift_summary"].loc["fault", "alert"]


def test_a_segment_that_stops_is_one_alert(reports):
    alerts = reports["drift_alerts"].loc[["lost_shop"]].query("feature != 'shop'")
    assert alerts[["segment_value", "kind"]].to_numpy().tolist() == [["s0", "no_data"]]


def test_a_pure_change_of_mix_is_reported_as_mix(reports):
    rows = reports["drift_segments"].loc["mix"].query("feature == 'x'").sort_values("segment_rank")
    assert rows["mix_share"].min() > 0.9 and not rows["alert"].any()
    assert set(rows["segment_value"][:2]) == {"s0", "s1"}
    whole = reports["drift_distributions"].loc["mix"].query("feature == 'x'")["contribution"].sum()
    assert (rows["mix_contribution"] + rows["within_contribution"]).sum() == pytest.approx(whole)


def test_errors_match_pandas_and_scikit_learn(reports):
    for column, side in (("reference_value", 0), ("realized_value", 1)):
        rows = PAIRS["covariate"][side]
        errors = rows["guess"] - rows["actual"]
        actual = get_metrics(reports, "covariate").loc[["mae", "rmse"], column].tolist()
        assert actual == pytest.approx([errors.abs().mean(), (errors**2).mean() ** 0.5])
        rows = PAIRS["binary"][side]
        actual = get_metrics(reports, "binary").loc[["accuracy", "roc_auc"], column].tolist()
        assert actual == pytest.approx(
            [((rows["guess"] >= 0.5) == rows["actual"]).mean(), roc_auc_score(rows["actual"], rows["guess"])]
        )


@pytest.mark.parametrize(
    ("monitor", "metric"), [("covariate", "mae"), ("covariate", "rmse"), ("binary", "accuracy")]
)
def test_covariate_shift_is_foreseen_and_is_no_concept_drift(reports, monitor, metric):
    row = get_metrics(reports, monitor).loc[metric]
    assert (
        abs(row["estimated_value"] - row["realized_value"])
        <= abs(row["reference_value"] - row["realized_value"]) / 2
    )
    assert (
        row["estimate_low"] < row["realized_value"] < row["estimate_high"]
        and not row["concept_drift_detected"]
    )
    assert get_metrics(reports, monitor).loc[["prediction_drift", "target_drift"], "drift_detected"].all()


@pytest.mark.parametrize(("monitor", "metric"), [("concept", "mae"), ("binary_concept", "accuracy")])
def test_concept_drift_alerts(reports, monitor, metric):
    assert get_metrics(reports, monitor).loc[metric, "concept_drift_detected"]
    assert reports["drift_alerts"].loc[monitor].query("kind == 'performance'")["severity"].tolist() == [
        "critical"
    ]
    assert not {"actual", "guess"} & set(reports["drift_drivers"].loc[[monitor], "feature"])


def test_an_estimate_needs_no_labels_and_says_when_it_extrapolates(reports):
    early, apart = (get_metrics(reports, monitor).loc["mae"] for monitor in ("unlabelled", "apart"))
    assert early["estimated_value"] > 1.3 * early["reference_value"]
    assert early[["realized_value", "concept_drift_detected"]].isna().all()
    assert "actual" not in set(reports["drift_alerts"].loc["unlabelled", "feature"])
    assert apart["estimate_low"] < apart["realized_value"] < apart["estimate_high"]
    assert pd.isna(apart["concept_drift_detected"]) and "extrapolation" in apart["note"]


def test_late_labels_update_an_old_window(project):
    rows = draw_classification(600).assign(at=pd.to_datetime(["2024-03-30", "2024-03-31"] * 300))
    settings = BINARY | {"time_column": "at", "window": "1 day", "adversarial": False}
    monitors = project.load_monitors(
        {"m": (draw_classification(600), rows.assign(actual=pd.array([None] * 600, "boolean")), settings)}
    )
    for known in (False, True):
        project.run(monitors)
        assert (
            project.read_report("drift_performance")
            .query("metric == 'roc_auc'")["realized_value"]
            .notna()
            .tolist()
            == [known] * 2
        )
        project.load(m_p=rows)


def test_weights_make_the_reference_look_like_production(reports):
    reference, production, _ = PAIRS["covariate"]
    weights = reference.merge(
        reports["drift_weights"].loc["covariate"], left_on="key", right_on="id", validate="1:1"
    )
    assert len(weights) == len(reference) and weights["weight"].mean() == pytest.approx(1)
    assert weights["effective_sample_size"][0] == pytest.approx(
        len(weights) ** 2 / (weights["weight"] ** 2).sum()
    )
    both = pd.concat([weights, production.assign(weight=1.0)])
    values, truth = both[["x", "z"]].assign(kind=both["kind"].isna()), np.arange(len(both)) >= len(weights)

    def compute_auc(weight):
        scores = LogisticRegression().fit(values, truth, sample_weight=weight).decision_function(values)
        return roc_auc_score(truth, scores, sample_weight=weight)

    assert compute_auc(None) == pytest.approx(0.76, abs=0.02)
    assert compute_auc(both["weight"]) < 0.55


def test_the_split_that_mimics_the_gap_is_recommended(reports):
    trending, steady = (
        reports["drift_splits"].loc[monitor].set_index("split") for monitor in ("trend", "steady")
    )
    assert trending.query("is_recommended").index.tolist() == ["recent"]
    assert trending.query("is_free_of_shift").index.tolist() == ["random", "stores"]
    assert trending.loc[["recent", "high"], "top_drivers"].tolist() == ["x", "z"]
    assert trending["validation_share"].tolist() == pytest.approx([0.16, 0.2, 0.2, 0.2], abs=0.03)
    assert steady.query("is_recommended").index.tolist() == ["random"]
