"""Every report format and the dashboard read `health`, and say what it leaves out."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
import yaml
from report_tables import LAST_END, WEEK, ReportTables, read_saved_reports

from driftline.findings.checks import Reason
from driftline.reporting.check_text import group_skipped_checks
from driftline.reporting.database_file import DatabaseFile
from driftline.reporting.queries import read_reports
from driftline.reporting.rendering import render_html, render_markdown
from driftline.reporting.terminal import render_text
from driftline.reporting.text import format_overall_verdict

NOW = datetime.now(UTC).replace(tzinfo=None)
LAST_WEEK = {"window_end": LAST_END - WEEK}
ACCEPTED = {"status": "accepted", "severity": "info", "accepted_reason": "A sale."}


def render_body(reports):
    return render_html(reports).partition("</main>")[0].partition("<main>")[2]


def render_all_formats(reports):
    return render_body(reports), render_markdown(reports), "\n".join(map(render_text, reports))


def query_dashboard(dataset, path):
    file = Path(__file__).parents[2] / f"dashboards/superset/datasets/{dataset}.yaml"
    with DatabaseFile(path).connect() as connection:
        return connection.sql(yaml.safe_load(file.read_text(encoding="utf-8"))["sql"]).df()


def build_versions(*names, **window):
    tables = ReportTables().add_window(total_features_checked=0, **window)
    for name in names:
        tables.add_window(monitor=f"sales/{name}", model_version=name, **window)
    return tables


@pytest.mark.parametrize(
    ("tables", "expected_texts"),
    [
        (
            ReportTables().add_window().set_health("ok", not_checked="month (it follows the calendar)"),
            ["sales has no alert", "Not checked: month (it follows the calendar)."],
        ),
        (
            ReportTables()
            .add_window()
            .add_incident("price", "Moved.", **ACCEPTED)
            .set_health("accepted", not_checked="month (why)"),
            ["sales has 1 accepted incident, on price", "Not checked: month (why)."],
        ),
        (
            ReportTables().add_window().set_health("unchecked", health_reason="No check could fail."),
            ["sales is unchecked.", "No check could fail."],
        ),
        (
            ReportTables()
            .add_window()
            .add_incident("price", "Moved.", last_window_end=LAST_END - WEEK)
            .set_health("alert"),
            ["sales needs a look: 1 incident, on price."],
        ),
        (
            ReportTables().add_window().set_health("ok", stale_at=NOW - WEEK),
            ["sales is unchecked.", "no recent window"],
        ),
        (
            ReportTables()
            .add_window()
            .add_incident("price", "Moved.")
            .set_health("alert", stale_at=NOW - WEEK),
            ["sales needs a look", "no recent window"],
        ),
    ],
    ids=["ok", "accepted", "unchecked", "earlier_incident", "stale", "stale_alert"],
)
def test_each_format_words_the_health(tables, expected_texts, tmp_path):
    reports = read_saved_reports(tables, tmp_path)
    for output in render_all_formats(reports):
        assert [text for text in expected_texts if text not in output] == []
        assert ("has no alert" in output) == (reports[0].health == "ok")


def test_the_overall_verdict_names_each_health_and_the_incomplete_passes(tmp_path):
    tables = ReportTables()
    for health in ("ok", "accepted", "unchecked"):
        tables.add_window(monitor=health).set_health(health, health, not_checked="x (why)")
    assert format_overall_verdict(read_saved_reports(tables, tmp_path)) == (
        "unchecked is unchecked; accepted has only accepted incidents; ok has no alert; "
        "not everything was checked for accepted and ok."
    )


def test_a_stored_history_without_a_current_window_is_unchecked(tmp_path):
    path = build_versions("v1").add_failure("No table.").save(tmp_path / "db.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute("use main_drift; delete from drift_latest where monitor = 'sales/v1'")
        assert [report.health for report in read_reports(connection)] == ["alert", "unchecked"]


def test_skipped_checks_are_grouped_by_reason(tmp_path):
    tables = ReportTables().add_window().add_check("price").add_check("size", reason=Reason.SMALL_SAMPLE)
    for name in ("day", "month"):
        tables.add_check(name, "drift", Reason.CALENDAR).add_check(name, "values", Reason.CALENDAR)
    [report] = read_saved_reports(tables.add_check(None, "performance", Reason.LABELS_PENDING), tmp_path)
    assert [(group.subjects, group.check_names) for group in group_skipped_checks(report)] == [
        (["day", "month"], ("drift", "values")),
        (["Model performance"], ()),
    ]
    assert "<strong>day and month</strong>" in render_body([report])


def test_names_in_what_was_not_checked_stay_text(tmp_path):
    name = "<b>*x*"
    tables = ReportTables().add_window().add_check(name, reason=Reason.CALENDAR)
    page, record, _ = render_all_formats(
        read_saved_reports(tables.set_health("ok", not_checked=name), tmp_path)
    )
    assert page.count("&lt;b&gt;*x*") == 2 and "<b>" not in page
    assert r"\<b\>\*x\*" in record


@pytest.mark.parametrize(("reason", "expected"), [(None, "ok"), (Reason.BASELINE_TOO_VARIABLE, "unchecked")])
def test_an_earlier_window_has_the_health_of_its_own_checks(reason, expected, tmp_path):
    tables = ReportTables().add_window().add_incident("price", "Moved.").set_health("alert")
    tables.add_window(**LAST_WEEK).add_feature("price", **LAST_WEEK).add_check(
        "price", reason=reason, **LAST_WEEK
    )
    [report] = read_saved_reports(tables, tmp_path, as_of=LAST_END - WEEK)
    assert report.health == expected


def test_a_window_of_an_earlier_format_says_that_its_checks_are_unknown(tmp_path):
    verdict = format_overall_verdict(read_saved_reports(ReportTables().add_window(), tmp_path))
    assert verdict.startswith("sales has no alert: no drift in 2 features. Not checked: unknown")


def test_a_new_level_is_not_shown_as_a_recovery(tmp_path):
    closed = {"status": "resolved", "resolution": "new_level", "resolved_at": LAST_END}
    path = ReportTables().add_window().add_incident("price", "Moved.", **closed).save(tmp_path / "db.duckdb")
    with DatabaseFile(path).connect() as connection:
        page = render_body(read_reports(connection))
    assert "New level" in page and "has become the baseline" in page and "Recovered" not in page
    assert query_dashboard("incidents", path)["status"].tolist() == ["new level"]


def test_an_incident_is_listed_for_each_version_that_it_affects(tmp_path):
    affected = ["sales/v1", "sales/v2"]
    tables = build_versions("v1", "v2", "v3")
    tables.add_incident("price", "Moved.", monitor="sales/v1", affected_monitors=json.dumps(affected))
    reports = read_saved_reports(tables, tmp_path)
    assert [report.name for report in reports if report.open_incidents] == affected
    assert format_overall_verdict(reports) == (
        "sales needs a look: 1 incident, on price, in sales/v1 and sales/v2."
    )
    assert query_dashboard("incidents", tmp_path / "db.duckdb")["monitor"].tolist() == affected


def test_the_total_lists_an_incident_of_a_retired_version(tmp_path):
    tables = build_versions("v2").add_incident("price", "Moved.", monitor="sales/v1")
    tables.add_window(monitor="sales/v1", model_version="v1", **LAST_WEEK)
    tables.rows["drift_latest"].append({"monitor": "sales/v1", "status": "retired"})
    assert [report.name for report in read_saved_reports(tables, tmp_path) if report.incidents] == ["sales"]


def test_as_of_follows_an_incident_into_a_version_without_a_verdict(tmp_path):
    tables = build_versions("v1", **LAST_WEEK).add_alert("price", "Moved.", monitor="sales/v1", **LAST_WEEK)
    tables.add_window(total_features_checked=0)
    tables.add_window(monitor="sales/v2", model_version="v2", status="too_few_rows", alert=None)
    reports = read_saved_reports(tables, tmp_path, as_of=LAST_END)
    assert {report.name: report.health for report in reports} == {
        "sales": "alert",
        "sales/v1": "retired",
        "sales/v2": "alert",
    }


def test_the_dashboard_shows_the_health_of_the_reports_before_and_after_stale_at(tmp_path):
    tables = ReportTables()
    for health in ("alert", "unchecked", "accepted", "ok", "retired"):
        for age, stale_at in enumerate([None, NOW + timedelta(days=1), NOW - timedelta(minutes=1)]):
            name = f"{health} {age}"
            tables.add_window(monitor=name).set_health(health, name, stale_at=stale_at, not_checked="x (why)")
    expected = {report.name: report.health for report in read_saved_reports(tables, tmp_path)}
    rows = query_dashboard("status", tmp_path / "db.duckdb").set_index("monitor")
    assert rows["health"].str.split().str[-1].str.lower().to_dict() == expected
    assert expected["ok 2"] == "unchecked" and rows.loc["ok 2", "reason"].startswith("Stale since")
    assert rows.loc["ok 1", ["reason", "not_checked"]].tolist() == ["Stored as ok.", "x (why)"]
