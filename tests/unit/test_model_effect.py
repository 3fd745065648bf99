"""The answer to "Does it hurt the model?"."""

import pytest
from report_tables import LAST_END, WEEK, ReportTables, read_saved_reports

from driftline.reporting.model_effect import describe_incident_effect, describe_model
from driftline.reporting.rendering import render_html, render_markdown
from driftline.reporting.terminal import render_text

LABELLED = {"is_provisional": False, "labelled_rows": 700, "label_coverage": 1.0}
UNLABELLED = {"is_provisional": True, "labelled_rows": 0, "label_coverage": 0.0, "is_extrapolated": False}
PARTLY_LABELLED = UNLABELLED | {"labelled_rows": 140, "label_coverage": 0.2}
WORSE = {"is_worse": True, "alert": True}
LAST_WEEK = {"window_end": LAST_END - WEEK}


def build_tables(*metric, **values):
    tables = ReportTables().add_window()
    return tables.add_metric(*metric, **values) if metric else tables


@pytest.mark.parametrize(
    ("status", "window_end", "expected"),
    [
        ("worse", LAST_END, "Yes"),
        ("worse", LAST_END - WEEK, "Yes, as of 2024-03-03"),
        ("not_worse", LAST_END, "No"),
        ("not_worse", LAST_END - WEEK, "No, as of 2024-03-03"),
        ("probably_worse", LAST_END, "Probably"),
        ("probably_not_worse", LAST_END, "Probably not"),
        ("unknown", LAST_END - WEEK, "Unknown"),
    ],
)
def test_the_stored_status_is_the_answer_whatever_the_metrics_say(status, window_end, expected, tmp_path):
    tables = build_tables("mae", 2.0, 9.0, **WORSE, **LABELLED).set_health(
        "ok", model_status=status, model_status_reason="Stored.", model_status_window_end=window_end
    )
    [report] = read_saved_reports(tables, tmp_path)
    assert str(describe_model(report)) == f"{expected}. Stored."


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (build_tables(), "Unknown. There are no predictions or labels."),
        (
            build_tables("prediction_drift", None, 0.3, alert=True),
            "Unknown. Labels are missing: set target_column",
        ),
        (build_tables("target_drift", None, 0.3), "Unknown. There are no predictions."),
        (
            build_tables("mae", 1.0, 2.40797, **WORSE, **LABELLED),
            "Yes. The model's MAE is 2.41, against 1 in the reference.",
        ),
        (build_tables("mae", 2.0, 1.9, **WORSE, **LABELLED), "Yes. The model's MAE is 1.9, against 2"),
        (
            build_tables("accuracy", 0.9, 0.899, is_worse=False, **LABELLED),
            "No. The model's accuracy is 0.899, against 0.9",
        ),
        (
            build_tables("accuracy", 0.9, 0.9, is_worse=False, **LABELLED).add_metric(
                "recall", 0.8, 0.5, **WORSE, **LABELLED
            ),
            "Yes. The model's recall is 0.5",
        ),
        (
            build_tables("mae", 2.0, 2.0, is_worse=False, **LABELLED).add_metric(
                "r2", 0.8, 0.5, is_worse=True, **LABELLED
            ),
            "No.",
        ),
        (
            build_tables("mae", 2.0, None, estimated_value=3.0, **WORSE, **UNLABELLED),
            "Probably. The model's MAE is estimated at 3,",
        ),
        (
            build_tables("mae", 2.0, 9.0, evidence="best_case", **WORSE, **PARTLY_LABELLED),
            "Yes. The model's MAE",
        ),
        (build_tables("mae", 2.0, None, estimated_value=2.1, **UNLABELLED), "Probably not."),
        (
            build_tables("mae", 2.0, None, estimated_value=2.1, **UNLABELLED | {"is_extrapolated": True}),
            "Unknown.",
        ),
        (build_tables("mae", 2.0, 1.0, **PARTLY_LABELLED), "Unknown."),
        (build_tables("mae", 2.0, 4.0), "Unknown."),
    ],
)
def test_the_answer_is_derived_where_none_is_stored(tables, expected, tmp_path):
    [report] = read_saved_reports(tables, tmp_path)
    assert str(describe_model(report)).startswith(expected)


def test_an_open_incident_answers_in_every_format_while_the_newest_window_has_no_labels(tmp_path):
    tables = build_tables("roc_auc", 0.87, None, estimated_value=0.87, **UNLABELLED).add_feature("price")
    tables.add_window(**LAST_WEEK).add_metric("roc_auc", 0.87, 0.7, **WORSE, **LABELLED, **LAST_WEEK)
    tables.add_incident(None, "ROC AUC is 0.70.", kind="performance", last_window_end=LAST_END - WEEK)
    reports = read_saved_reports(tables.add_incident("price", "Moved."), tmp_path)
    page = render_html(reports).partition("</main>")[0]
    # Each incident, and the summary. The page also has a tile.
    for output, count in ((page, 4), (render_markdown(reports), 3), (render_text(reports[0]), 3)):
        assert output.count("Yes, as of 2024-03-03") == count
        assert "Probably" not in output


def test_as_of_ignores_later_labels(tmp_path):
    tables = build_tables("mae", 2.0, 9.0, **WORSE, **LABELLED).set_health("alert", model_status="worse")
    tables.add_window(**LAST_WEEK).add_metric("mae", 2.0, 2.0, is_worse=False, **LABELLED, **LAST_WEEK)
    [report] = read_saved_reports(tables, tmp_path, as_of=LAST_END - WEEK)
    assert describe_model(report).answer == "No"


def test_an_incident_adds_its_features_part_to_the_answer(tmp_path):
    tables = build_tables("mae", 2.0, 3.0, **WORSE, **LABELLED)
    for name, change in (("price", 0.91234), ("size", 0.001)):
        tables.add_feature(name).add_incident(name, f"{name} has moved.")
        tables.add_row(
            "drift_feature_impact",
            feature=name,
            metric="mae",
            expected_change=change,
            is_harmless=change < 0.1,
        )
    [report] = read_saved_reports(tables.add_feature("weight").add_incident("weight", "Moved."), tmp_path)
    effects = {row["feature"]: describe_incident_effect(report, row) for row in report.incidents}
    assert all(effect.startswith("Yes.") for effect in effects.values())
    assert effects["price"].endswith("is expected to raise the mean absolute error by 0.912.")
    assert effects["size"].endswith("is not expected to be the cause.")
    assert effects["weight"].endswith("This feature may not be the cause.")
