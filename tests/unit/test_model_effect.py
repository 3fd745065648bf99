"""The answer to "Does it hurt the model?"."""

import pytest
from report_tables import ReportTables, read_saved_reports

from driftline.reporting.model_effect import assess_model, describe_incident_effect

LABELLED = {"is_provisional": False, "labelled_rows": 700, "label_coverage": 1.0}
UNLABELLED = {"is_provisional": True, "labelled_rows": 0, "label_coverage": 0.0}
PARTLY_LABELLED = {"is_provisional": True, "labelled_rows": 140, "label_coverage": 0.2}


def build_tables(*metric, **values):
    tables = ReportTables().add_window()
    return tables.add_metric(*metric, **values) if metric else tables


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
            build_tables("mae", 1.0, 2.40797, is_worse=True, **LABELLED),
            "Yes. The mean absolute error is 2.41, against 1 in the reference.",
        ),
        (
            build_tables("mae", 2.0, 1.9, is_worse=True, **LABELLED),
            "Yes. The mean absolute error is 1.9, against 2 in the reference, but past its limit",
        ),
        (
            build_tables("accuracy", 0.9, 0.899, is_worse=False, **LABELLED),
            "No. The accuracy is 0.899, against 0.9",
        ),
        (
            build_tables("accuracy", 0.9, 0.9, is_worse=False, **LABELLED).add_metric(
                "recall", 0.8, 0.5, is_worse=True, **LABELLED
            ),
            "Yes. The recall is 0.5",
        ),
        (
            build_tables("mae", 2.0, 2.0, is_worse=False, **LABELLED).add_metric(
                "r2", 0.8, 0.5, is_worse=True, **LABELLED
            ),
            "No.",
        ),
        (
            build_tables("mae", 2.0, None, estimated_value=3.0, is_worse=True, **UNLABELLED),
            "Probably. Labels are missing for this window. The mean absolute error is estimated at 3,",
        ),
        (
            build_tables("mae", 2.0, 9.0, estimated_value=2.0, is_worse=True, **PARTLY_LABELLED),
            "Probably. Labels are incomplete: they cover 20% of this window so far. "
            "The mean absolute error is 9 on the labelled rows,",
        ),
        (
            build_tables("mae", 2.0, None, estimated_value=2.1, **UNLABELLED),
            "Probably not. Labels are missing",
        ),
        (
            build_tables("accuracy", 0.9, None, estimated_value=0.8, **UNLABELLED),
            "Possibly. Labels are missing",
        ),
        (
            build_tables("mae", 2.0, 1.0, note="No estimate.", **PARTLY_LABELLED),
            "Unknown. Labels are incomplete: they cover 20% of this window so far. No estimate.",
        ),
        (build_tables("mae", 2.0, 4.0), "Possibly. The mean absolute error is 4,"),
        (
            build_tables("mae", 2.0, 2.1, is_worse=False, **LABELLED)
            .add_metric(
                "mae", 2.0, 2.0, "drift_segment_performance", segment_column="shop", segment_value="Hull"
            )
            .add_metric(
                "mae",
                2.0,
                5.0,
                "drift_segment_performance",
                segment_column="shop",
                segment_value="Leeds",
                is_worse=True,
            ),
            "In some segments. The mean absolute error is 2.1, against 2 in the reference, which is no worse "
            "than ordinary. It is worse where shop = Leeds.",
        ),
    ],
)
def test_the_answer(tables, expected, tmp_path):
    [report] = read_saved_reports(tables, tmp_path)
    assert str(assess_model(report)).startswith(expected)


def test_an_incident_names_its_features_part(tmp_path):
    tables = build_tables("mae", 2.0, 3.0, is_worse=True, **LABELLED)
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
    price, size, weight = (describe_incident_effect(report, incident) for incident in report.incidents)
    assert price.endswith("is expected to raise the mean absolute error by 0.912.")
    assert size.startswith("Probably not. The model is worse, but")
    assert weight.startswith("Unclear: the model is worse")
