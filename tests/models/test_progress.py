"""Long steps say how far they have come."""

import logging

import numpy as np
import pandas as pd
from feeds import get_day

import driftline
from driftline.cli.main import main
from driftline.runtime import progress
from driftline.sql import parts

REFERENCE = pd.DataFrame({"x": np.arange(200.0), "y": np.arange(200) % 7 + 2})
PRODUCTION = pd.concat([REFERENCE.assign(day=get_day(number)) for number in (1, 2)])


def test_a_line_is_logged_only_after_the_interval(monkeypatch):
    clock, lines = [0], []
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    for _ in progress.ProgressLog(lines.append).track_items(range(6), "window"):
        clock[0] += progress.LOG_INTERVAL_SECONDS / 2
    assert lines == ["window 3 of 6", "window 5 of 6"]


def test_the_api_logs_progress(monkeypatch, caplog):
    monkeypatch.setattr(progress, "LOG_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(parts, "FEATURES_PER_RESCAN", 1)
    monkeypatch.setattr(parts, "FEATURES_PER_SCAN", 1)
    with caplog.at_level(logging.INFO, "driftline"):
        driftline.compare(REFERENCE, PRODUCTION, time_column="day", window="1 day")
    assert {"production: classifying window 2 of 2", "int_drift__reference_cells: scan 1 of 2"} < set(
        caplog.messages
    )


def test_the_command_prints_progress(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(progress, "LOG_INTERVAL_SECONDS", 0)
    REFERENCE.to_parquet(tmp_path / "a.parquet")
    PRODUCTION.to_parquet(tmp_path / "b.parquet")
    assert main(["compare", str(tmp_path / "a.parquet"), str(tmp_path / "b.parquet")]) == 0
    assert "  production: checking feature 2 of 2\n" in capsys.readouterr().err
