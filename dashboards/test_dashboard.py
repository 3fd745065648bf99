"""`make dashboard` on the demo, in a real browser. Run it with `make test-dashboard`."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import urlopen

import duckdb
import pytest
from chromium import launch_chromium
from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
CHARTS = len(list((ROOT / "dashboards/superset/charts").iterdir()))
# The demo's monitor with open alerts, on which the dashboard should open.
MONITOR = "flights_with_planted_fault"
DISTRIBUTION = "Reference against production for the chosen feature"
ALERT_CHARTS = ("Open alerts", "Incidents")

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def state_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("dashboard")


@pytest.fixture(scope="module")
def address(state_directory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = ["make", "dashboard", f"DASHBOARD_DIR={state_directory}", f"PORT={port}"]
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True) as server:
        try:
            deadline = time.monotonic() + 600
            while not is_listening(port):
                assert server.poll() is None, "make dashboard stopped"
                assert time.monotonic() < deadline, "Superset did not start"
                time.sleep(1)
            yield f"http://127.0.0.1:{port}"
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGTERM)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Dashboard:
    """The open dashboard, and the rows that each of its charts last received."""

    def __init__(self, page):
        self.page = page
        self.responses = {}
        page.on("response", self.record_response)

    def record_response(self, response):
        url = urlsplit(response.url)
        if url.path == "/api/v1/chart/data" and (form := parse_qs(url.query).get("form_data")):
            self.responses[str(json.loads(form[0])["slice_id"])] = response

    def select_filter_value(self, name, value):
        self.page.locator(f"#NATIVE_FILTER-{name}").fill(value)
        self.page.locator(f".ant-select-item-option[title='{value}']:visible").click()

    def apply_filters(self):
        with self.page.expect_response("**/api/v1/chart/data?form_data=*"):
            self.page.get_by_role("button", name="Apply filters").click()

    def get_rows(self, may_be_empty=()):
        """Rows by chart title, once every chart shows a drawing or a table with a row."""
        charts = self.page.locator("[data-test=chart-grid-component]")
        expect(charts).to_have_count(CHARTS)
        expect(charts.locator("[data-test=loading-indicator]")).to_have_count(0)
        rows = {}
        for chart in charts.all():
            title = chart.get_attribute("data-test-chart-name")
            if title not in may_be_empty:
                expect(chart.locator("canvas, tbody td").first).to_be_visible()
            (result,) = self.responses[chart.get_attribute("data-test-chart-id")].json()["result"]
            rows[title] = result["data"]
        return rows


@pytest.fixture
def dashboard(address, state_directory):
    with launch_chromium() as browser:
        # Superset loads a chart only when it is in view.
        page = browser.new_page(viewport={"width": 1500, "height": 3800})
        page.set_default_timeout(60_000)
        external_urls = []
        page.route(
            lambda url: not url.startswith(f"{address}/"),
            lambda route: (external_urls.append(route.request.url), route.abort()),
        )
        dashboard = Dashboard(page)
        page.goto(f"{address}/superset/dashboard/driftline/")
        page.fill("#username", "admin")
        page.fill("#password", (state_directory / "password").read_text().strip())
        page.keyboard.press("Enter")
        expect(page.locator(f"[data-test-chart-name='{DISTRIBUTION}'] canvas")).to_be_visible()
        yield dashboard
        assert external_urls == [], "the server's content security policy should have stopped these"


@pytest.fixture
def query_export(address, state_directory):
    def query(sql, monitor=MONITOR):
        with duckdb.connect(state_directory / "drift_export.duckdb", read_only=True) as connection:
            return connection.execute(sql, [monitor]).fetchall()

    return query


def test_a_usage_event_cannot_replace_the_session(address):
    with urlopen(f"{address}/superset/log/?explode=events", b"events=[]") as response:
        assert (response.status, response.headers["Set-Cookie"]) == (204, None)


def test_every_chart_has_data(dashboard, query_export):
    rows = dashboard.get_rows()
    assert [title for title, data in rows.items() if not data] == []
    alerts = query_export("select message from drift_latest_alerts where monitor = ?")
    assert sorted((row["message"],) for row in rows["Open alerts"]) == sorted(alerts)
    ((worst,),) = query_export(
        """select feature from drift_features as f join drift_latest using (monitor, window_end)
           where monitor = ? and f.alert order by drift_score desc limit 1"""
    )
    assert {row["bin"].split(": ")[0] for row in rows[DISTRIBUTION]} == {worst}


def test_the_status_is_the_stored_health_with_the_worst_first(dashboard, query_export):
    rows = dashboard.get_rows()["Current status of every monitor"]
    assert [(row["monitor"], row["health"]) for row in rows] == [
        (MONITOR, "◆ Alert"),
        ("flights", "Accepted"),
    ]
    for row in rows:
        assert [(row["reason"], row["not_checked"])] == query_export(
            "select health_reason, coalesce(not_checked, '') from drift_latest where monitor = ?",
            row["monitor"],
        )


def test_incidents_are_listed_with_the_open_ones_first(dashboard, query_export):
    rows = dashboard.get_rows()["Incidents"]
    incidents = query_export("select incident_id, status, message from drift_incidents where monitor = ?")
    assert sorted((row["incident_id"], row["status"], row["message"]) for row in rows) == sorted(incidents)
    assert rows[0]["status"] == "open"


def test_the_metric_filter_chooses_the_performance_trend(dashboard, query_export):
    def assert_trend_is(monitor, metric):
        trend = dashboard.get_rows(may_be_empty=ALERT_CHARTS)["Model performance"]
        rows = sorted(trend, key=lambda row: row["window_end"])
        expected = query_export(
            f"""select realized_value from drift_performance
                where monitor = ? and metric = '{metric}' order by window_end""",
            monitor,
        )
        assert [row[f"Realized, {metric}"] for row in rows] == pytest.approx([value for (value,) in expected])

    assert_trend_is(MONITOR, "mae")
    dashboard.select_filter_value("monitor", "flights")
    dashboard.apply_filters()
    assert_trend_is("flights", "mae")
    dashboard.select_filter_value("metric", "rmse")
    dashboard.apply_filters()
    assert_trend_is("flights", "rmse")


def test_the_monitor_filter_chooses_the_trends(dashboard, query_export):
    dashboard.get_rows()
    dashboard.select_filter_value("monitor", "flights")
    dashboard.apply_filters()
    trend = sorted(
        dashboard.get_rows(may_be_empty=ALERT_CHARTS)["Share of features that differ"],
        key=lambda row: row["window_end"],
    )
    shares = query_export(
        "select drift_share from drift_summary where monitor = ? order by window_end", "flights"
    )
    assert [(row["Share"],) for row in trend] == shares


def test_the_feature_filter_chooses_the_distribution(dashboard, query_export):
    dashboard.get_rows()
    dashboard.select_filter_value("feature", "carrier")
    dashboard.apply_filters()
    bins = query_export(
        """select bin, production_share from drift_distributions join drift_latest using (monitor, window_end)
           where monitor = ? and feature = 'carrier' order by bin_order"""
    )
    assert [(row["bin"], row["Production"]) for row in dashboard.get_rows()[DISTRIBUTION]] == bins


def test_the_date_filter_narrows_the_trends_only(dashboard, query_export):
    before, page = dashboard.get_rows(), dashboard.page
    ((newest,),) = query_export("select window_end from drift_latest where monitor = ?")
    page.locator("[data-test=time-range-trigger]").click()
    page.locator(".time-range-popover .ant-select").click()
    page.locator(".ant-select-item-option[title=Advanced]").click()
    page.locator(".time-range-popover input.ant-input").last.fill(newest.isoformat())
    expect(page.locator(".time-range-popover")).to_contain_text(f"< {newest.date()}")
    page.locator(".time-range-popover").get_by_role("button", name="Apply").click()
    dashboard.apply_filters()
    after = dashboard.get_rows()
    assert {title for title in before if len(after[title]) < len(before[title])} == {
        "Share of features that differ",
        "Adversarial AUC",
        "Model performance",
        "Drift by feature and window (top 25 features)",
    }
