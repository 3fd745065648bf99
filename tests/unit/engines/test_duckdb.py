"""DuckDB's conformance, and the choice of an engine."""

import duckdb
import pytest
from conformance import CHECKS

from driftline.engines.base import Table
from driftline.engines.duckdb import DuckDBEngine
from driftline.engines.registry import get_engine_type
from driftline.errors import SettingsError


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check):
    with duckdb.connect() as connection, DuckDBEngine.from_connection(connection) as engine:
        check(engine, Table("memory", "main", "checked", "memory.main", engine.dialect))


def test_an_unknown_adapter_is_refused():
    with pytest.raises(SettingsError, match="one of duckdb, postgres, spark; got 'redshift'"):
        get_engine_type("redshift")
