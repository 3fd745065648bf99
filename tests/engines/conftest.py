from contextlib import nullcontext

import pytest
import warehouses
from hosted import QUICK_SPARK, Host

# Executors in processes of their own take longer to start and to warm up. test_spark_scale.py has them.
SPARK_SETTINGS = QUICK_SPARK | {"spark.master": "local[2]"}


def pytest_itemcollected(item):
    """Keep the tests that share a server on one worker, and select the parity runs of `make test-ci`."""
    engine = item.callspec.params["host"] if "host" in item.fixturenames else None
    if engine:
        item.add_marker(pytest.mark.xdist_group(engine))
    is_parity_test = (
        engine == "postgres" and "untidy_project" in item.fixturenames
    ) or item.originalname == "test_a_small_monitor"
    item.add_marker(pytest.mark.ci if is_parity_test else pytest.mark.slow)


@pytest.fixture(scope="session", params=["postgres", "spark"])
def host(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    server = (
        warehouses.start_postgres()
        if request.param == "postgres"
        else nullcontext(warehouses.configure_spark(directory, SPARK_SETTINGS))
    )
    with server as environment, Host(request.param, environment, directory) as host:
        yield host
