"""Derived features, texts, embeddings, and the checks on columns that are no features."""

import json

import numpy as np
import pandas as pd
import pytest
from rich_columns import DERIVED, WORDS, draw_chinese_reviews, draw_rich_rows
from scipy.stats import ks_2samp

REFERENCE, PRODUCTION = draw_rich_rows(1, 1500), draw_rich_rows(2)
IS_SOME = pd.Series(np.arange(len(PRODUCTION)) % 20 == 0)
DECLARED = {"features": DERIVED}


def replace_vectors(value):
    return PRODUCTION.assign(
        vector=[value if is_some else old for is_some, old in zip(IS_SOME, PRODUCTION["vector"], strict=True)]
    )


# {monitor: (production, settings, expected alerts as (feature, kind))}
CASES = {
    "healthy": (PRODUCTION, {"features": DERIVED | {"*": None}, "adversarial": True}, set()),
    "other_topic": (
        draw_rich_rows(3, other_topic_share=0.15),
        {"features": {"review": "text"}},
        {("review", "drift")},
    ),
    "other_source": (
        draw_rich_rows(3, other_topic_share=0.08),
        {"features": {"vector": "embedding"}},
        {("vector", "drift"), ("vector.norm", "out_of_range")},
    ),
    "empty_texts": (
        PRODUCTION.assign(review=PRODUCTION["review"].mask(IS_SOME, " ")),
        DECLARED,
        {("review.is_empty", "invalid_values")},
    ),
    "null_texts": (
        PRODUCTION.assign(review=pd.Series([None] * 600, dtype="str")),
        DECLARED,
        {("review", "missing_values")},
    ),
    "zero_vectors": (replace_vectors(np.zeros(16)), DECLARED, {("vector.is_zero", "invalid_values")}),
    "nan_vectors": (
        replace_vectors(np.append(np.ones(15), np.nan)),
        DECLARED,
        {("vector.has_nan", "invalid_values")},
    ),
    "short_vectors": (
        replace_vectors(np.full(15, 1.0)),
        DECLARED,
        {("vector.length", "repeated_value"), ("vector.norm", "repeated_value")},
    ),
    "lost_input": (
        PRODUCTION.drop(columns=["quantity", "review"]),
        DECLARED,
        {("unit_price", "missing_column"), ("review", "missing_column")},
    ),
    "undeclared": (PRODUCTION, {}, set()),
    "undeclared_nulls": (
        PRODUCTION.assign(
            **{
                name: PRODUCTION[name].mask(IS_SOME.index % 2 == 0)
                for name in ("review", "payload", "created_at", "vector")
            }
        ),
        {},
        {(name, "missing_values") for name in ("review", "payload", "created_at", "vector")},
    ),
    "excluded_nulls": (
        PRODUCTION.assign(review=PRODUCTION["review"].mask(~IS_SOME)),
        {"exclude": ["review"]},
        set(),
    ),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    pairs = {name: (REFERENCE, *case[:2]) for name, case in CASES.items()}
    pairs["chinese"] = (
        draw_chinese_reviews(1),
        draw_chinese_reviews(2, repeat_count=2),
        {"features": {"review": "text"}, "time_column": None, "window": None},
    )
    shared_project.run(
        shared_project.load_monitors(pairs, time_column="at", window="1 day", adversarial=False)
    )
    return shared_project.read_reports()


@pytest.mark.parametrize("name", CASES)
def test_the_fault_alerts_and_nothing_else(reports, name):
    alerts = reports["drift_alerts"].query("monitor == @name")
    assert set(zip(alerts["feature"], alerts["kind"], strict=True)) == CASES[name][2]


@pytest.mark.parametrize(
    ("feature", "compute"),
    [
        ("unit_price", lambda rows: rows["amount"] / rows["quantity"]),
        ("seats", lambda rows: rows["payload"].map(lambda text: json.loads(text)["account"]["seats"])),
        ("created_at", lambda rows: (rows["at"] - rows["created_at"]) / pd.Timedelta(days=1)),
        ("review.length", lambda rows: rows["review"].str.len()),
        ("review.word_count", lambda rows: rows["review"].str.split().str.len()),
        ("vector.norm", lambda rows: rows["vector"].map(np.linalg.norm).round(4)),
    ],
)
def test_a_derived_score_matches_scipy(reports, feature, compute):
    row = reports["drift_features"].query("monitor == 'healthy' and feature == @feature").iloc[0]
    expected = compute(REFERENCE)
    assert row["drift_score"] == pytest.approx(ks_2samp(expected, compute(PRODUCTION)).statistic, abs=1e-12)
    bins = reports["drift_distributions"].query("monitor == 'healthy' and feature == @feature")
    assert bins["bin_upper"].max() == pytest.approx(expected.max())


def test_word_count_counts_each_character_of_a_script_without_spaces(reports):
    is_word_count = "monitor == 'chinese' and feature == 'review.word_count'"
    reference_counts = draw_chinese_reviews(1)["review"].str.len() - len("ok ") + 1
    production_counts = 2 * (draw_chinese_reviews(2)["review"].str.len() - len("ok ") + 1)
    [score] = reports["drift_features"].query(is_word_count)["drift_score"]
    assert score == pytest.approx(ks_2samp(reference_counts, production_counts).statistic)
    assert reports["drift_distributions"].query(is_word_count)["bin_upper"].max() == reference_counts.max()


def test_declared_features_count_once_and_default_checks_do_not(reports):
    counts = reports["drift_summary"].set_index("monitor")["total_features_checked"]
    assert counts[["healthy", "other_topic", "undeclared"]].tolist() == [len(DERIVED) + 2, 1, 2]
    types = (
        reports["drift_features"]
        .query("monitor == 'healthy' and measure_of.isna()")
        .set_index("feature")["feature_type"]
    )
    assert types[["payload.plan", "seats", "created_at", "review", "vector"]].tolist() == [
        "categorical",
        "numeric",
        "timestamp",
        "text",
        "embedding",
    ]


def test_a_new_topic_is_named_by_its_words(reports):
    row = reports["drift_features"].query("monitor == 'other_topic' and feature == 'review'").iloc[0]
    assert row["drift_score"] == pytest.approx(0.15, abs=0.07) and row["drift_detected"] and row["alert"]
    words = set(row["note"].split("window: ")[1].split(".")[0].split(", "))
    assert len(words) >= 3 and words <= set(WORDS["cars"])


def test_a_leaf_of_a_struct(project):
    sides = (
        f"select {{'size': {{'width': range % 10 + {shift}}}}} as box from range(100)" for shift in (0, 5)
    )
    project.run(project.load_monitors({"m": tuple(sides)}, features=["box.size.width"], adversarial=False))
    assert project.read_report("drift_features")[["feature", "drift_score"]].to_numpy().tolist() == [
        ["box.size.width", 0.5]
    ]


def test_a_column_that_is_no_feature_alerts_when_it_vanishes_or_changes_type(project):
    monitors = project.load_monitors({"m": (REFERENCE, PRODUCTION)}, adversarial=False)
    project.run(monitors)
    project.load(m_p=PRODUCTION.drop(columns="review").astype({"created_at": str}))
    project.run(monitors, as_of="2024-04-02")
    assert project.read_report("drift_latest_alerts")[
        ["feature", "kind", "severity"]
    ].to_numpy().tolist() == [
        ["created_at", "type_change", "warning"],
        ["review", "missing_column", "warning"],
    ]


def test_what_cannot_be_derived_is_refused(project):
    project.load(r=REFERENCE, p=PRODUCTION, wide="select 1 as amount, range(4097)::double[] as vector")
    cases = {
        "expression": (
            {"features": {"y": {"sql": "amont / 2"}}},
            "features.y cannot be computed; got 'amont / 2'",
        ),
        "embedding": (
            {"features": {"review": "embedding"}},
            "features.review.type is embedding, but the column is VARCHAR",
        ),
        "timestamp": ({"features": {"created_at": "timestamp"}}, "Set time_column"),
        "wide": (
            {"features": {"vector": "embedding"}, "reference": "wide"},
            "4097 dimensions in vector is past the limit",
        ),
        "untimed": ({"reference": {"previous": "8 weeks"}}, "reference.previous needs time_column"),
        "weights": (
            {"reference": {"previous": "8 weeks"}, "time_column": "at", "id_column": "at"},
            "id_column needs a fixed reference",
        ),
    }
    project.run(
        {name: {"reference": "r", "production": "p"} | settings for name, (settings, _) in cases.items()},
        succeeds=False,
    )
    errors = project.read_report("drift_runs").set_index("monitor")["error_message"]
    assert {name: errors[name] for name, (_, words) in cases.items() if words not in errors[name]} == {}


def test_a_file_is_typed_by_the_table_on_the_other_side(project):
    project.load(r="select 'N/A' as grade, to_seconds(range) as wait, 'True' as flag from range(60)")
    project.write("p.csv", "grade,wait,flag\n" + "".join(f"N/A,00:00:{n:02},TRUE\n" for n in range(60)))
    project.run({"m": {"reference": "r", "production": "p.csv", "adversarial": False}})
    scores = project.read_report("drift_features").set_index("feature")["drift_score"]
    assert scores.to_dict() == {"flag": 0, "grade": 0, "wait": 0}
