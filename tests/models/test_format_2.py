"""A database of release 0.2.0 continues whole, with its incidents and its record of notifications."""

import lzma
from pathlib import Path

import pandas as pd
import pytest
from daily_logs import read_health, run_after
from format_2 import MONITORS
from notification_servers import start_webhook_server
from project import HISTORY_TABLES, FileProject

from driftline.cli.main import main
from driftline.notifications.destinations import Destination

pytestmark = pytest.mark.ci

DATABASE = Path(__file__).parents[1] / "formats/2.duckdb.xz"
# Every release computes the newest window again.
IS_EARLIER = "window_end < '2024-03-18'"
INCIDENT_COLUMNS = ["incident_id", "status", "resolution", "started_at", "window_count"]


@pytest.fixture
def upgraded(tmp_path):
    project = FileProject(tmp_path)
    project.database.write_bytes(lzma.decompress(DATABASE.read_bytes()))
    return project


def test_upgrading_alone_sends_no_message_and_the_incidents_continue(upgraded):
    tables = [name for name in HISTORY_TABLES if name != "drift_checks"]
    before = {name: upgraded.read_report(name, IS_EARLIER) for name in tables}
    incidents = upgraded.read_report("drift_incidents")
    with start_webhook_server() as webhook:
        destination_id = Destination(webhook.url, 1).destination_id
        upgraded.query(f"update main_drift.drift_notifications set destination = '{destination_id}'")
        notify = ["notify", "--database", str(upgraded.database), webhook.url]
        assert main(notify) == 0
        for _ in range(2):
            run_after(upgraded, MONITORS, 17)
            assert main(notify) == 0
        assert webhook.take_titles() == []

        for name, rows in before.items():
            pd.testing.assert_frame_equal(
                rows, upgraded.read_report(name, IS_EARLIER)[rows.columns], obj=name
            )
        after = upgraded.read_report("drift_incidents")
        assert set(after["incident_id"]) == set(incidents["incident_id"])
        old, new = (
            each[~each["monitor"].str.startswith("two_")][INCIDENT_COLUMNS].sort_values(
                "incident_id", ignore_index=True
            )
            for each in (incidents, after)
        )
        pd.testing.assert_frame_equal(old, new)
        assert sorted(after[after["monitor"].str.startswith("two_")]["resolution"].fillna("")) == [
            "",
            "merged",
        ]
        assert {name: read_health(upgraded, name)["health"] for name in MONITORS} == {
            "training_only": "ok",
            "open": "alert",
            "snoozed": "accepted",
            "rolling": "ok",
            "retired_version": "unchecked",
            "two_versions": "alert",
            "model": "alert",
        }

        run_after(upgraded, MONITORS, 19)
        assert main(notify) == 0
        [payload] = webhook.take_payloads()
    assert payload["title"] == "Driftline: 1 incident resolved in open"
    assert incidents.query("monitor == 'open'")["incident_id"].item() in payload["message"]


def test_a_monitor_that_sits_the_upgrade_out_gains_a_health(upgraded):
    run_after(upgraded, MONITORS, 17, drift_only=[], drift_redact={"open": ["x"]})
    assert [read_health(upgraded, name)["health"] for name in ("training_only", "open")] == ["ok", "alert"]
    messages = upgraded.query(
        "select message from main_drift.drift_alerts where monitor = 'open' and feature = 'x'"
    )
    assert len(messages) == 7 and not messages["message"].str.contains(r"\d").any()
