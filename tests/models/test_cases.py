"""Untidy tables, all in one run."""

import json

import numpy as np
import pandas as pd
import pytest
from cases import CASES, LABELS, NAMES, select_x

LARGER = {
    "counting_up": ("select range as x from range(3000)", "select range as x from range(1500, 3500)"),
    "millions": (
        "select range % 1000 as x from range(3000000)",
        "select range % 1250 as x from range(3000000)",
    ),
    "no_rows": (select_x("integer", 1, 2, 3), select_x("integer", 1) + " where false"),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    monitors = shared_project.load_monitors({name: case[:3] for name, case in CASES.items()}, min_rows=1)
    monitors |= shared_project.load_monitors(LARGER, adversarial=False)
    for name in ("ones.csv", "more_ones.csv"):
        shared_project.write(name, "x\n" + "1\n" * 30_000 + "1.4\n")
    monitors["late_decimal"] = {"reference": "ones.csv", "production": "more_ones.csv", "adversarial": False}
    shared_project.run(monitors)
    return {name: table.set_index("monitor") for name, table in shared_project.read_reports().items()}


@pytest.mark.parametrize("name", CASES)
def test_case(reports, name):
    features = reports["drift_features"].loc[[name]].set_index("feature")
    for feature, expected in CASES[name][3].items():
        actual = {key: None if pd.isna(value) else value for key, value in features.loc[feature].items()}
        assert {key: actual[key] for key in expected} == pytest.approx(expected, abs=1e-6), feature


def test_no_score_is_nan_or_infinite(reports, shared_project):
    for name, table in reports.items():
        for column in table.select_dtypes("float"):
            odd = shared_project.query(
                f"select * from main_drift.{name} where not isfinite({column}::double)"
            )
            assert odd.empty, (name, column)


def test_tiny_p_value_and_large_counts(reports):
    features = reports["drift_features"]
    assert features.loc["counting_up", "drift_score"] == 0.5
    assert features.loc["counting_up", "p_value"] < 1e-200
    assert features.loc["millions", "drift_score"] == pytest.approx(0.2, abs=1e-12)


def test_csv_is_typed_from_all_its_rows(reports):
    assert reports["drift_distributions"].loc["late_decimal", "bin_upper"].tolist() == [1, 1.4]


def test_share_leaves_out_features_without_a_verdict(reports):
    summary = reports["drift_summary"].loc["half_drift"]
    assert json.loads(summary["report_json"]) == {
        "dataset_drift_detected": False,
        "drift_share": 0.5,
        "number_of_drifted_features": 3,
        "total_features_checked": 6,
        "drifted_features": [{"feature": name, "drift_score": 1.0, "stattest": "ks"} for name in "abc"],
    }
    assert (summary["drift_share"], summary["dataset_drift_detected"]) == (0.5, False)
    shared_columns = summary.index.drop(["distinct_rows_id", "alert"])
    assert reports["drift_latest"].loc["half_drift"][shared_columns].equals(summary[shared_columns])


@pytest.mark.parametrize(("name", "status"), [("too_few_rows", "too_few_rows"), ("no_rows", "no_data")])
def test_nothing_scored_is_no_verdict(reports, name, status):
    summary = reports["drift_summary"].loc[name]
    assert summary["status"] == status
    assert summary[["drift_share", "dataset_drift_detected", "adversarial_shift_detected"]].isna().all()
    assert json.loads(summary["report_json"])["dataset_drift_detected"] is None


def test_users_text_is_unchanged(reports):
    assert sorted(reports["drift_distributions"].loc["labels", "bin"]) == sorted(LABELS)
    drifted = json.loads(reports["drift_summary"].loc["names", "report_json"])["drifted_features"]
    assert {row["feature"] for row in drifted} == {name.replace('""', '"') for name in NAMES}


def test_bins_show_what_carries_the_score(reports):
    bins = reports["drift_distributions"]
    assert bins.loc["new_and_gone", ["bin", "bin_kind", "contribution"]].to_numpy().tolist() == [
        ["a", "category", 0],
        ["b", "category", 0.25],
        ["c", "new_category", 0.25],
    ]
    assert bins.loc["three_kinds_of_nothing", "bin"].tolist() == ["", "NULL", "a", "(missing)"]
    assert bins.loc["infinity_is_a_value", "bin"].tolist() == ["1", "2", "3", "4", "above 4"]
    totals = bins.groupby(["monitor", "feature"])["reference_share"].sum()
    assert np.allclose(totals, 1)
