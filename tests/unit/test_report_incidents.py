"""The incidents that the HTML, Markdown and terminal reports show."""

import lzma
import re
from datetime import datetime
from pathlib import Path

import pytest
from report_tables import LAST_END, WEEK, ReportTables, build_drifted_sales, read_saved_reports

from driftline.reporting.database_file import DatabaseFile
from driftline.reporting.export import export_reports
from driftline.reporting.incident_text import list_facts
from driftline.reporting.queries import read_reports
from driftline.reporting.rendering import render_html, render_markdown
from driftline.reporting.terminal import render_text
from driftline.reporting.text import format_overall_verdict

RESOLVED = {"status": "resolved", "resolution": "passed", "resolved_at": LAST_END}


@pytest.fixture
def read_report(tmp_path):
    return lambda tables, **options: read_saved_reports(tables, tmp_path, **options)[0]


def render_body(reports):
    return render_html(reports).partition("</main>")[0].partition("<main>")[2]


@pytest.mark.parametrize(
    "render",
    [render_body, render_markdown, lambda reports: render_text(reports[0])],
    ids=["html", "markdown", "terminal"],
)
def test_each_format_follows_drift_incidents(read_report, render):
    stored = {"started_at": datetime(2024, 1, 8), "window_count": 9, "recommendation": "Ask the vendor."}
    tables = build_drifted_sales().add_incident(
        "price", "price has doubled.", segment_column="shop", segment_value="Leeds", **stored
    )
    output = render([read_report(tables)])
    for fact in (
        "price has doubled.",
        "Mainly where shop = Leeds",
        "2024-01-08 (9 windows)",
        "Ask the vendor.",
    ):
        assert fact in output
    assert "Retrain" not in output and "The population has changed" not in output


def test_incidents_are_worst_first(read_report):
    tables = ReportTables().add_window(alert=True)
    for name, score, severity in (("a", 0.2, "warning"), ("b", 0.6, "warning"), ("c", 0.1, "critical")):
        tables.add_feature(name, drift_score=score).add_incident(name, "Moved.", severity=severity)
    assert [incident["feature"] for incident in read_report(tables).open_incidents] == ["c", "b", "a"]


def test_an_incident_that_got_worse_has_both_dates(read_report):
    dates = {"started_at": datetime(2024, 1, 8), "worsened_at": datetime(2024, 2, 5), "window_count": 9}
    report = read_report(
        ReportTables().add_window().add_incident("price", "Moved.", severity="critical", **dates)
    )
    assert "2024-01-08, critical since 2024-02-05 (9 windows)" in render_text(report)


def test_a_performance_incident_names_the_segments_that_are_worse(read_report):
    tables = ReportTables().add_window().add_incident(None, "Worse.", kind="performance")
    for shop in ("Hull", "Leeds"):
        segment = {"segment_column": "shop", "segment_value": shop, "is_worse": shop == "Leeds"}
        tables.add_metric("mae", 2.0, 3.0, "drift_segment_performance", **segment)
    report = read_report(tables)
    assert dict(list_facts(report, report.incidents[0]))["Where"] == "Worse where shop = Leeds"


def test_an_accepted_incident_shows_its_reason_and_no_advice(read_report):
    accepted = {"status": "accepted", "severity": "info", "accepted_reason": "A sale."}
    report = read_report(
        ReportTables().add_window().add_incident("price", "Moved.", recommendation="Retrain.", **accepted)
    )
    output = render_text(report)
    assert output.startswith("sales has 1 accepted incident, on price, and no other alert.")
    assert "Accepted: price has shifted" in output and "A sale." in output and "Retrain" not in output


def test_an_incident_stays_in_the_verdict_through_a_window_without_one(tmp_path):
    tables = ReportTables().add_window(status="too_few_rows", alert=None).add_incident("price", "Moved.")
    reports = read_saved_reports(tables.add_window(monitor="ads"), tmp_path)
    headline, caveat, *_ = render_text(reports[0]).splitlines()
    assert headline == "sales needs a look: 1 incident, on price."
    assert caveat.startswith("The window has no verdict, because there are too few rows")
    assert format_overall_verdict(reports) == "1 of 2 monitors needs a look: sales."


def test_as_of_ignores_todays_incidents_and_dates_its_own_by_their_first_rows(read_report):
    tables = ReportTables().add_incident("size", "size has moved.")
    for weeks_ago in range(4):
        window = {"window_end": LAST_END - weeks_ago * WEEK}
        tables.add_window(alert=weeks_ago < 3, **window)
        if weeks_ago in (1, 2):
            tables.add_alert("price", "price has moved. Check its unit.", **window)
    report = read_report(tables, as_of=LAST_END - WEEK)
    [incident] = report.incidents
    facts = dict(list_facts(report, incident))
    assert (facts["What"], facts["What to do"]) == ("price has moved.", "Check its unit.")
    assert facts["Since"] == "2024-02-19 (2 windows)"


def test_resolved_incidents_are_listed_without_values_that_are_now_masked(read_report):
    tables = (
        ReportTables()
        .add_window()
        .add_row("drift_columns", column_name="phone", is_watched=True, is_masked=True)
    )
    tables.add_incident("phone", "phone is 5550100.", **RESOLVED).add_incident(
        "price", "price is 7.", **RESOLVED
    )
    tables.add_incident("size", "size is 9.", **RESOLVED | {"resolution": "merged"})
    page = render_body([read_report(tables)])
    assert "phone has shifted" in page and "price is 7." in page and "2024-03-04 to 2024-03-10" in page
    assert "5550100" not in page and "size is 9." not in page


@pytest.mark.parametrize("storage_format", [1, 2])
def test_a_real_database_of_an_earlier_release_is_reported_and_exported(storage_format, tmp_path):
    database = tmp_path / "shop.duckdb"
    archive = Path(__file__).parents[1] / f"formats/{storage_format}.duckdb.xz"
    database.write_bytes(lzma.decompress(archive.read_bytes()))
    assert "drift_latest" in export_reports(DatabaseFile(database), tmp_path / "export", "parquet")
    with DatabaseFile(database).connect() as connection:
        reports = read_reports(connection)
    assert any(report.open_incidents and report.health == "alert" for report in reports)
    for output in (render_body(reports), render_markdown(reports), *map(render_text, reports)):
        assert not re.search(r"\bNone\b(?! of)|drift_(distributions|drivers)", output)
