"""Retired monitors, totals of versions and windows without history, in each report format."""

import duckdb
import pytest
from report_tables import LAST_END, WEEK, ReportTables

from driftline.reporting.database_file import DatabaseFile
from driftline.reporting.queries import read_reports
from driftline.reporting.rendering import render_html, render_markdown
from driftline.reporting.terminal import render_text
from driftline.reporting.text import format_overall_verdict

RENDERERS = [render_html, render_markdown, lambda reports: "\n".join(map(render_text, reports))]


@pytest.fixture
def tables():
    """A total, a serving version, a retired version whose last window alerted, and two other monitors."""
    tables = ReportTables().add_window(total_features_checked=0, drift_share=None)
    tables.add_window(monitor="sales/v2", model_version="v2")
    tables.add_window(monitor="young", status="no_history", alert=None, drift_share=None, reference_rows=0)
    for monitor, version in (("sales/v1", "v1"), ("ended", None)):
        tables.add_window(monitor=monitor, model_version=version, window_end=LAST_END - WEEK, alert=True)
        tables.add_alert("price", "price has moved.", monitor=monitor, window_end=LAST_END - WEEK)
        tables.rows["drift_latest"].append({"monitor": monitor, "status": "retired", "alert": False})
    return tables.set_health("ok").set_health("ok", "sales/v2")


def read_monitors(path, monitors=()):
    with DatabaseFile(path).connect() as connection:
        return read_reports(connection, monitors)


@pytest.mark.parametrize("render", RENDERERS, ids=["html", "markdown", "terminal"])
def test_each_status_is_described(tables, tmp_path, render):
    output = render(read_monitors(tables.save(tmp_path / "db.duckdb")))
    assert "sales has no alert on its row count or in any version." in output
    assert "sales/v1 is retired" in output and "ended is retired" in output
    assert "young is unchecked." in output and "there is no baseline to compare with yet" in output
    assert "in 0 features" not in output and "price has moved" not in output


def test_retired_monitors_are_last_and_not_counted(tables, tmp_path):
    reports = read_monitors(tables.save(tmp_path / "db.duckdb"))
    assert [report.name for report in reports[-2:]] == ["ended", "sales/v1"]
    assert format_overall_verdict(reports) == (
        "young is unchecked; sales and sales/v2 have no alert; ended and sales/v1 are retired."
    )


def test_selecting_a_monitor_selects_its_versions(tables, tmp_path):
    reports = read_monitors(tables.save(tmp_path / "db.duckdb"), ["sales"])
    assert [report.name for report in reports] == ["sales", "sales/v2", "sales/v1"]


def test_a_version_without_a_row_in_drift_latest_is_retired(tables, tmp_path):
    path = tables.save(tmp_path / "db.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute("delete from main_drift.drift_latest where monitor = 'sales/v1'")
    [report] = read_monitors(path, ["sales/v1"])
    assert report.is_retired and not report.open_alerts
