"""The scheduled job of docs/incidents.md, in a user's project."""

import os
import subprocess
import sys

import pytest
from faulty_feeds import run_through_day
from notification_servers import start_webhook_server
from project import assert_same_reports

pytestmark = pytest.mark.ci

FAULTS = {day: {"missing": 1, "region": "north"} for day in (2, 3)}
SNOOZE = {"feature": "price", "kinds": ["missing_values"], "until": "2024-03-10", "reason": "{{ 7 }} is due."}


def test_dbt_logs_an_incident_that_notify_sends_and_a_snooze_lets_pass(dbt_project, project):
    settings = {"segments": ["region"]}
    output = run_through_day(dbt_project, 2, FAULTS, "run", settings=settings)
    summary = output[output.index("Driftline: 1 open incident") :]
    assert "[critical] sales, mainly where region is north, since 2024-03-02: price is missing" in summary
    assert " START " not in summary
    run_through_day(project, 2, FAULTS, settings=settings)
    assert_same_reports(*(each.read_reports(names=["drift_incidents"]) for each in (project, dbt_project)))

    with start_webhook_server() as webhook:
        dbt_project.write(".env", f"DRIFTLINE_NOTIFY_URLS={webhook.url}\n")
        script = "from driftline.cli.main import main; raise SystemExit(main(['notify']))"
        environment = {name: value for name, value in os.environ.items() if name != "DRIFTLINE_NOTIFY_URLS"}
        subprocess.run([sys.executable, "-c", script], cwd=dbt_project.path, env=environment, check=True)
        assert webhook.take_titles() == ["Driftline: 1 incident opened in sales"]

    output = run_through_day(dbt_project, 3, FAULTS, "build", settings=settings | {"accepted": [SNOOZE]})
    assert "WARN=0" in output and "Driftline: 0 open incidents, 1 accepted" in output
    assert "Reason: {{ 7 }} is due." in output
    assert dbt_project.query("from main_drift.drift_notifications")["event"].tolist() == [
        "subscribed",
        "opened",
    ]
