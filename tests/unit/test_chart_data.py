"""The data that the HTML page embeds: its labels, its size and its privacy."""

import json
from datetime import datetime

import pytest
from report_tables import LAST_END, WEEK, ReportTables, build_wide_monitor, read_saved_reports

from driftline.api.input_names import describe_inputs
from driftline.reporting.charts import build_chart_data
from driftline.reporting.feature_text import explain_alert_score
from driftline.reporting.formatting import format_axis_label
from driftline.reporting.monitor_report import MAX_EARLIER_CELLS
from driftline.reporting.text import describe_scope

EARLIER = {"window_end": LAST_END - WEEK}


@pytest.fixture
def read_data(tmp_path):
    return lambda tables: build_chart_data(read_saved_reports(tables, tmp_path)[0])


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2013-11-04", "2013-11-05", "Nov 4 2013"),
        ("2013-11-04", "2013-11-11", "Nov 4-10 2013"),
        ("2013-12-30", "2014-01-06", "Dec 30-Jan 5 2013-14"),
        ("2013-11-04 23:00", "2013-11-05", "Nov 4 23:00-00:00"),
        ("2013-11-04 06:00", "2013-11-07 06:00", "Nov 4 06:00 to Nov 7"),
        ("2013-11-04 09:30", "2013-11-04 09:30", "Nov 4 09:30"),
    ],
)
def test_an_axis_label_names_the_period_of_the_rows(start, end, expected):
    window = {"window_start": datetime.fromisoformat(start), "window_end": datetime.fromisoformat(end)}
    assert " ".join(format_axis_label(window)) == expected.replace("-", "\N{EN DASH}")


def test_earlier_cells_are_bounded_and_alerts_have_priority(read_data):
    features = {feature["name"]: feature for feature in read_data(build_wide_monitor(400))["features"]}
    assert sum(len(feature["cells"]) - 1 for feature in features.values()) == MAX_EARLIER_CELLS
    assert [name for name, feature in features.items() if 0 in feature["cells"]] == ["f55"]


def test_an_alert_in_a_segment_marks_its_feature(read_data):
    tables = ReportTables().add_window(**EARLIER).add_window().add_feature("x", **EARLIER).add_feature("x")
    [feature] = read_data(tables.add_alert("x", "In Leeds.", segment_column="shop", **EARLIER))["features"]
    assert (feature["alert"], feature["cells"][0]["messages"]) == ([1, 0], ["In Leeds."])


@pytest.mark.parametrize(
    ("is_masked", "is_rebuild", "label", "is_shown"),
    [
        (False, False, "Leeds", True),
        (True, False, "Leeds", False),
        (True, False, "value 1", True),
        (False, None, "Leeds", False),
    ],
    ids=["never_masked", "masked_since", "always_masked", "first_release"],
)
def test_an_earlier_window_reveals_no_masked_value(read_data, is_masked, is_rebuild, label, is_shown):
    tables = ReportTables().add_window(**EARLIER).add_window().add_feature("town")
    tables.add_feature("town", is_rebuild=is_rebuild, **EARLIER).add_bins("town", [label], **EARLIER)
    tables.add_alert("town", f"town is {label}.", **EARLIER)
    tables.add_row("drift_columns", column_name="town", is_watched=True, is_masked=is_masked)
    assert (label in json.dumps(read_data(tables))) == is_shown


def test_an_earlier_alert_reveals_no_segment_that_is_now_masked(read_data):
    tables = ReportTables().add_window(**EARLIER).add_window().add_feature("x", **EARLIER).add_feature("x")
    tables.add_row("drift_columns", column_name="shop", is_watched=True, is_masked=True)
    tables.add_alert("x", "In Leeds.", segment_column="shop", **EARLIER)
    assert "Leeds" not in json.dumps(read_data(tables))


def test_a_second_score_is_explained():
    feature = {"drift_score": 0.1731, "alert_score": 0.13, "alert_threshold": 0.1}
    assert "0.173 against the whole reference, and 0.130 against its most similar" in explain_alert_score(
        feature
    )
    assert explain_alert_score(feature | {"alert_score": 0.1731}) is None


@pytest.mark.parametrize(
    ("earlier", "is_rolling"),
    [({"reference_rows": 9}, True), ({"reference_rows": 9, "reference_id": "r0"}, False)],
)
def test_the_scope_names_the_version_and_a_rolling_baseline(tmp_path, earlier, is_rolling):
    [report] = read_saved_reports(
        ReportTables().add_window(model_version="v2").add_window(**earlier, **EARLIER), tmp_path
    )
    assert describe_scope(report).startswith(
        "Compares version v2 in production, 2024-03-04 to 2024-03-10, with"
    )
    assert ("rolling baseline" in describe_scope(report)) == is_rolling


def test_an_inputs_name_has_no_credentials():
    names = describe_inputs(
        "https://me:secret@example.com/a.csv?token=secret", "b.csv", {"reference": "data"}
    )
    assert names == {"reference": "https://example.com/a.csv", "production": "b.csv"}
