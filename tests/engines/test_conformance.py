"""Each remote engine passes the checks that DuckDB passes in tests/unit/engines."""

import pytest
from conformance import CHECKS
from host_actions import call_with_engine
from hosted import HostedProject


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(host, tmp_path, check):
    HostedProject(tmp_path, host).execute("create schema main_drift")
    host.call(call_with_engine, tmp_path, check)
