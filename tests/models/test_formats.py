"""Stored reports open whole in every later release. formats/ holds real output, never edited."""

import lzma
from pathlib import Path

import pytest
from project import HISTORY_TABLES, EmbeddedProject, assert_same_reports

from driftline.reporting.tables import REQUIRED_TABLES

FORMATS = Path(__file__).parents[1] / "formats"
MONITOR = {
    "reference": "training",
    "production": "served",
    "time_column": "day",
    "window": "1 day",
    "segments": ["shop"],
    "prediction_column": "guess",
    "target_column": "truth",
    "id_column": "key",
    "splits": ["random"],
    "min_rows": 20,
}


def select_rows(first, last, shift=0):
    return f"""select range as key, date '2024-03-01' + (range // 20)::integer as day,
        'shop ' || range % 2 as shop, range % 5 + {shift} as x,
        range % 5 as guess, range % 4 as truth from range({first}, {last})"""


def read_like(project, before, condition):
    """Return the history that meets the condition, with the columns of `before`."""
    return {
        name: project.read_report(name, condition)[rows.columns]
        for name, rows in before.items()
        if name in HISTORY_TABLES
    }


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda path: path.stem)
def test_a_run_adds_to_a_stored_format(project, dump):
    project.query(dump.read_text())
    # A table from before a column existed must gain it.
    project.query("alter table main_drift.drift_features drop column psi")
    before = project.read_reports(without=[], names=REQUIRED_TABLES)
    assert all(len(table) for table in before.values())

    # The stored days, 1 and 2 March, have left the source since.
    project.load(training=select_rows(-40, 0), served=select_rows(40, 60, shift=9))
    project.run({"sales": MONITOR}, as_of="2024-03-04")

    assert_same_reports(read_like(project, before, "window_end < '2024-03-03 01:00'"), before)
    after = project.read_reports(without=[])
    assert after["drift_features"]["psi"].notna().tolist() == [False] * 4 + [True] * 2
    assert after["drift_alerts"].query("feature == 'x'")["first_seen_at"].nunique() == 1
    assert after["drift_latest"]["window_end"].dt.day.tolist() == [4]


@pytest.fixture
def upgraded(tmp_path):
    """The whole database of a `dbt build` of MONITOR up to 4 March, with Driftline 0.1.0."""
    database = tmp_path / "shop.duckdb"
    database.write_bytes(lzma.decompress((FORMATS / "1.duckdb.xz").read_bytes()))
    return EmbeddedProject(tmp_path, database)


def test_upgrading_alone_rewrites_nothing(upgraded):
    before = upgraded.read_reports(without=[], names=REQUIRED_TABLES)
    assert all(len(table) for table in before.values())
    for _ in range(2):
        upgraded.run({"sales": MONITOR}, as_of="2024-03-04")
    assert_same_reports(read_like(upgraded, before, "monitor = 'sales'"), before)


def test_an_upgraded_history_takes_late_rows_and_then_edits(upgraded):
    upgraded.query(f"insert into served {select_rows(0, 2)}")
    upgraded.run({"sales": MONITOR}, as_of="2024-03-04")
    assert upgraded.read_report("drift_summary")["production_rows"].tolist() == [22, 20, 20]
    upgraded.query("update served set x = x - 9 where day = '2024-03-02'")
    upgraded.run({"sales": MONITOR}, as_of="2024-03-04")
    assert upgraded.read_report("drift_features").query("feature == 'x'")["drift_score"].tolist()[1:] == [
        0.8,
        1,
    ]


def test_a_monitor_that_sits_the_upgrade_out_keeps_its_open_alerts(upgraded):
    expected = upgraded.read_report("drift_alerts").query("window_end >= '2024-03-04'").reset_index(drop=True)
    upgraded.run({"sales": MONITOR}, drift_only=[])
    assert len(expected)
    assert upgraded.read_report("drift_latest_alerts")[expected.columns].equals(expected)
