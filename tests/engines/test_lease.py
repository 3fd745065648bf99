"""The lease keeps two runs apart, also where a session does not last or is shared."""

import pytest
import warehouses
from feeds import DAILY, ONE_TO_FOUR, make_feed, read_scores
from host_actions import call_with_engine, set_variable
from hosted import HostedProject
from lease_checks import check_idle_holder_keeps_the_lease, check_second_holder_is_refused, check_takeover

ON_POSTGRES = pytest.mark.parametrize("host", ["postgres"], indirect=True)


@pytest.fixture
def project(host, tmp_path):
    project = HostedProject(tmp_path, host)
    project.execute("create schema main_drift")
    return project


@pytest.mark.parametrize("check", [check_second_holder_is_refused, check_takeover])
def test_lease(project, check):
    project.host.call(call_with_engine, project.path, check)


@ON_POSTGRES
def test_the_lease_outlasts_an_idle_timeout(project):
    project.execute("alter role driftline set idle_session_timeout = '300ms'")
    try:
        project.host.call(call_with_engine, project.path, check_idle_holder_keeps_the_lease)
    finally:
        project.execute("alter role driftline reset idle_session_timeout")


@ON_POSTGRES
def test_runs_behind_pgbouncer_share_a_session_and_not_the_lease(project):
    host = project.host
    monitors = project.load_monitors({"m": (ONE_TO_FOUR, make_feed({1: [1, 2], 2: [1]}))}, **DAILY)
    with warehouses.start_pgbouncer(host.environment) as port:
        host.call(set_variable, "PGPORT", port)
        try:
            host.call(call_with_engine, project.path, check_second_holder_is_refused)
            project.run(monitors, as_of="2024-03-03")
        finally:
            host.call(set_variable, "PGPORT", host.environment["PGPORT"])
    assert read_scores(project, "m") == {1: 0.5, 2: 0.75}
