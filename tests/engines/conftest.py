from contextlib import nullcontext

import pytest
import warehouses
from hosted import QUICK_SPARK, Host

# Executors in processes of their own take longer to start and to warm up. test_spark_scale.py has them.
SPARK_SETTINGS = QUICK_SPARK | {"spark.master": "local[2]"}


def pytest_itemcollected(item):
    """Keep the tests that share one Spark on one xdist worker, and all others on the second."""
    item.add_marker(pytest.mark.xdist_group("spark" if "[spark" in item.name else "others"))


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
