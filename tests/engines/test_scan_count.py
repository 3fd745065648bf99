"""On PostgreSQL, a run passes over the reference as seldom as it can, and makes few round trips."""

import os
import time
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import warehouses
from feeds import DAILY, get_day
from hosted import HostedProject

ROW_COUNT = 30_000
TIMEOUT_SECONDS = 30
COUNT_OTHER_CLIENTS = """select count(*) from pg_stat_activity
    where backend_type = 'client backend' and pid <> pg_backend_pid()"""


def draw_rows(rng):
    columns = {f"x{index}": rng.normal(size=ROW_COUNT) for index in range(6)}
    return pd.DataFrame(columns).assign(
        size=rng.poisson(5, ROW_COUNT), shop=rng.choice(["a", "b"], ROW_COUNT)
    )


@pytest.mark.parametrize("host", ["postgres"], indirect=True)
def test_passes_over_the_reference(host, tmp_path):
    project, rng = HostedProject(tmp_path, host), np.random.default_rng(0)
    monitors = project.load_monitors({"counted": (draw_rows(rng), draw_rows(rng))})

    def count_passes(**settings):
        project.run({name: monitors["counted"] | settings for name in ("counted", "sharing")})
        # A backend reports its counters before it leaves pg_stat_activity.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while project.execute(COUNT_OTHER_CLIENTS) != [(0,)]:
            assert time.monotonic() < deadline, "dbt's connections are still open."
        [(rows,)] = project.execute(
            "select seq_tup_read from pg_stat_user_tables where relname = 'counted_r'"
        )
        return round(rows / ROW_COUNT)

    totals = [0, count_passes(), count_passes(), count_passes(show_values=["x0"])]
    # The monitors share every scan. A change in what may be shown counts the cells again.
    assert np.diff(totals).tolist() == [4, 1, 3]
    scores = project.read_report("drift_features").pivot(
        index="feature", columns="monitor", values="drift_score"
    )
    assert len(scores) == 8 and scores["counted"].equals(scores["sharing"])


@pytest.mark.parametrize("host", ["postgres"], indirect=True)
def test_round_trips_of_one_new_window(host, tmp_path):
    project, rng = HostedProject(tmp_path, host), np.random.default_rng(0)
    production = draw_rows(rng).assign(day=[get_day(1), get_day(2)] * (ROW_COUNT // 2))
    monitors = project.load_monitors({"m": (draw_rows(rng), production)}, **DAILY)
    project.run(monitors, as_of="2024-03-02")
    with patch.dict(os.environ, host.environment), warehouses.log_postgres_statements() as statements:
        project.run(monitors, as_of="2024-03-03")
    assert project.read_report("drift_runs")["window_count"].tolist() == [1, 1]
    assert 20 < len(statements) <= 60
