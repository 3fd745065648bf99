"""Real dbt processes that are killed, or that find the database locked."""

import os
import signal
import subprocess
import sys
import time

import pytest
from feeds import DAILY, ONE_TO_FOUR, load_arrivals, load_full_monitors, make_feed
from project import HISTORY_TABLES, KEYS, assert_same_reports

pytestmark = pytest.mark.slow

WORK_MODELS = (
    "monitors windows reference_sample features reference_cells shown_categories adversarial signals"
)


def assert_recovers_from_sigkill(project, model_names):
    monitors, arrivals = load_full_monitors(project, [0, 1])
    load_arrivals(project, arrivals, 1)
    project.run(monitors, as_of="2024-03-07")
    load_arrivals(project, arrivals)
    before = project.database.read_bytes()
    project.run(monitors, as_of="2024-03-10")
    expected = project.read_reports()

    for index, name in enumerate(model_names):
        project.database.write_bytes(before)
        project.log.write_text("")
        process = project.start(monitors, as_of="2024-03-10")
        while f".{name} " not in project.log.read_text():
            assert process.is_alive(), name
            time.sleep(0.001)
        time.sleep(0.006 * (index % 4))
        os.kill(process.pid, signal.SIGKILL)
        process.join()
        assert process.exitcode == -signal.SIGKILL
        project.run(monitors, as_of="2024-03-10")
        assert_same_reports(expected, project.read_reports())
        selects = (
            f"select monitor, window_end, computed_at from main_drift.{table}" for table in HISTORY_TABLES
        )
        assert len(project.query(" union ".join(selects))) == len(expected["drift_summary"]), name


def test_a_run_killed_among_its_reports_is_completed_by_the_next(dbt_project):
    assert_recovers_from_sigkill(dbt_project, ["drift_distributions"])


def test_a_run_killed_anywhere_is_completed_by_the_next(dbt_project):
    assert_recovers_from_sigkill(
        dbt_project, [*(f"int_drift__{name}" for name in WORK_MODELS.split()), *KEYS]
    )


def test_a_locked_database_fails_the_run_and_loses_nothing(dbt_project):
    monitors = dbt_project.load_monitors({"m": (ONE_TO_FOUR, make_feed({1: [1, 2]}))}, **DAILY)
    dbt_project.run(monitors, as_of="2024-03-02")
    before = dbt_project.read_reports(without=[])
    code = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", code, dbt_project.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert "lock" in dbt_project.run(monitors, succeeds=False)
    assert_same_reports(before, dbt_project.read_reports(without=[]))
