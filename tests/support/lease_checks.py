"""Checks of a remote engine's lease. Each takes an engine, and a table in an empty schema that exists."""

import time
from unittest.mock import patch

import pytest

from driftline.engines import lease
from driftline.errors import EngineError


def create_second_engine(engine):
    return type(engine)(engine.driver)


def assert_refused(engine, table):
    with (
        create_second_engine(engine) as second,
        pytest.raises(EngineError, match="Another Driftline run holds the lock"),
        second.hold_lock(table),
    ):
        pass


def check_second_holder_is_refused(engine, table):
    with engine.hold_lock(table):
        assert_refused(engine, table)
    with (
        patch.object(lease, "EXPIRY_SECONDS", 600),
        create_second_engine(engine) as second,
        second.hold_lock(table),
    ):
        second.create_table(table, {"id": "bigint"})
    assert engine.has_table(table)


def check_idle_holder_keeps_the_lease(engine, table):
    with engine.hold_lock(table):
        time.sleep(1)
        assert_refused(engine, table)
        engine.create_table(table, {"id": "bigint"})
    assert engine.has_table(table)


def check_takeover(engine, table):
    """A holder whose heartbeat has stopped loses the lease, and can then neither write nor release it."""
    engine.create_table(table, {"id": "bigint"})
    with (
        patch.object(engine, "renew_lease"),
        patch.object(lease, "EXPIRY_SECONDS", 1),
        create_second_engine(engine) as second,
    ):
        first_hold = engine.hold_lock(table)
        first_hold.__enter__()
        with second.hold_lock(table):
            with pytest.raises(EngineError, match="lost the lock"):
                engine.replace_rows(table, ["id"], "select cast(1 as bigint)", "false")
            first_hold.__exit__(None, None, None)
            second.replace_rows(table, ["id"], "select cast(2 as bigint)", "false")
    assert engine.fetch_values(f"select id from {table}") == [(2,)]
