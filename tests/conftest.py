import pytest
from project import DbtProject, EmbeddedProject

# They need PostgreSQL and Spark, and run when named: `make test-engines`.
collect_ignore = ["engines"]


@pytest.fixture
def project(tmp_path):
    return EmbeddedProject(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """For a module whose tests all read the reports of one run."""
    return EmbeddedProject(tmp_path_factory.mktemp("project"))


@pytest.fixture
def dbt_project(tmp_path):
    return DbtProject(tmp_path / "shop")
