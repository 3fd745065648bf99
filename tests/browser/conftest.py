import pytest
from chromium import ChromiumDriver, launch_chromium
from firefox import launch_firefox
from report_page import ReportPage
from report_tables import ReportTables

from driftline.cli.main import main


# A module's scope, because Playwright's event loop would break the tests of other modules that start one.
@pytest.fixture(
    scope="module",
    params=[pytest.param("chromium", marks=pytest.mark.ci), pytest.param("firefox", marks=pytest.mark.slow)],
)
def driver(request, tmp_path_factory):
    if request.param == "chromium":
        with launch_chromium() as browser:
            yield ChromiumDriver(browser)
    else:
        with launch_firefox(tmp_path_factory.mktemp("profile")) as driver:
            yield driver


@pytest.fixture
def page(driver):
    """A script error, or a request for anything but the page, fails the test."""
    driver.errors.clear()
    yield ReportPage(driver)
    assert driver.errors == []


@pytest.fixture
def open_report(page, tmp_path):
    """Runs `driftline report` on ReportTables or on a database file, and opens the page."""

    def open_report(reports, width=1200):
        database = reports.save(tmp_path / "db.duckdb") if isinstance(reports, ReportTables) else reports
        assert main(["report", "--database", str(database), "--output", str(tmp_path)]) == 0
        return page.open(tmp_path / "report.html", width)

    return open_report
