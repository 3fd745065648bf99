import gc

import pytest
from project import DbtProject, EmbeddedProject

# They need PostgreSQL and Spark, and run only when named.
collect_ignore = ["engines"]

# Directories with long tests start first, so that the workers finish together on short ones.
DIRECTORY_ORDER = ["engines", "install", "browser", "dbt", "models"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a module's fixtures on one xdist worker. Any worker may take the others."""
    for item in items:
        scopes = {definitions[-1].scope for definitions in item._fixtureinfo.name2fixturedefs.values()}
        if "module" in scopes and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    ranks = {name: rank for rank, name in enumerate(DIRECTORY_ORDER)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))


def pytest_collection_finish():
    """Exclude the imported modules from garbage collection, which would traverse them again and again."""
    gc.freeze()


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
