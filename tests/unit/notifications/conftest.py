import shutil

import pytest
from notification_transport import IncidentDatabase, patch_transport
from report_tables import ReportTables


@pytest.fixture(autouse=True)
def transport():
    with patch_transport() as patched:
        yield patched


@pytest.fixture(scope="session")
def template_path(tmp_path_factory):
    """Reports in which the monitor `sales` has run, with no incident."""
    path = tmp_path_factory.mktemp("template") / "reports.duckdb"
    ReportTables().add_window().add_row("drift_runs").save(path)
    return path


@pytest.fixture
def database(template_path, tmp_path):
    return IncidentDatabase(shutil.copy(template_path, tmp_path))
