"""Monitors with one reference share its scans, and get the results that each would get alone."""

import numpy as np
import pandas as pd
import pytest
from feeds import get_day
from project import EmbeddedProject, assert_same_reports
from statements import record_statements

pytestmark = pytest.mark.ci

AS_OF = "2024-03-03"
SETTINGS = {"reference": "training", "time_column": "day", "window": "1 day", "start": "2024-03-01"}
MONITORS = {
    "east": SETTINGS | {"production": "east"},
    "west": SETTINGS | {"production": "west", "window": "2 days", "every": "2 days"},
    "filtered": SETTINGS | {"production": "east", "reference_where": "x > 0"},
    "segmented": SETTINGS | {"production": "west", "segments": ["shop"]},
}


def draw_rows(seed, shift):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"x": rng.normal(shift, size=600), "shop": rng.choice(["a", "b"], 600)})


@pytest.fixture
def tables():
    days = [get_day(1), get_day(2)] * 300
    return {
        "training": draw_rows(0, 0),
        "east": draw_rows(1, 0).assign(day=days),
        "west": draw_rows(2, 1).assign(day=days),
    }


def test_sharing_changes_no_report(project, tables, tmp_path):
    separate = EmbeddedProject(tmp_path)
    for each in (project, separate):
        each.load(**tables)
    project.run(MONITORS, as_of=AS_OF)
    for name in MONITORS:
        separate.run(MONITORS, as_of=AS_OF, drift_only=[name])
    assert set(project.read_report("drift_features")["monitor"]) == set(MONITORS)
    assert_same_reports(separate.read_reports(), project.read_reports())


def test_entries_beyond_the_upload_limit_are_cached_by_the_next_run(project, tables, monkeypatch):
    def list_entry_lengths(day):
        project.run({"east": MONITORS["east"]}, as_of=str(get_day(day)))
        return project.query("select length(content) as length from main_drift_work.drift_reference_cache")[
            "length"
        ]

    project.load(**tables)
    lengths = list_entry_lengths(2)
    project.query("delete from main_drift_work.drift_reference_cache")
    monkeypatch.setattr(
        "driftline.runtime.reference_cache.MAX_UPLOAD_LENGTH", lengths.sum() - lengths.min() // 2
    )
    assert len(list_entry_lengths(3)) < len(lengths) == len(list_entry_lengths(4))


def test_a_second_monitor_adds_no_hash_sample_or_cell_scan(tables, tmp_path):
    def count_scans(*names):
        project = EmbeddedProject(tmp_path)
        project.load(**tables)
        with record_statements() as statements:
            project.run({name: MONITORS[name] for name in names}, as_of=AS_OF)
        return sum(
            " as scan (" in sql and '"training"' in sql and "open_cells" not in sql for sql in statements
        )

    assert 3 <= count_scans("east") == count_scans("east", "west") < count_scans("east", "filtered")


def test_a_failed_shared_scan_fails_each_of_its_monitors_and_no_other(project, tables):
    project.load(**tables)
    unreadable = MONITORS["east"] | {"reference_where": "cast(shop as integer) > 0"}
    project.run({"a": unreadable, "b": unreadable, "c": MONITORS["east"]}, as_of=AS_OF, succeeds=False)
    assert project.read_report("drift_runs")["status"].tolist() == ["error", "error", "ok"]
