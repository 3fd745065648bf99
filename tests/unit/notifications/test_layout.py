"""A message fits its service with its title, and accounts for every incident."""

import re

import pytest
from apprise import Apprise
from notification_transport import get_incident_id

from driftline.findings.alerts import Alert
from driftline.findings.performance import Cause, Degradation, Diagnosis
from driftline.messages.alerts import render_alert
from driftline.notifications.layout import Layout
from driftline.notifications.wording import Message

TEAMS = "workflows://teams.invalid/workflow/signature"
PAGERDUTY = "pagerduty://routing@key"
SMS = f"twilio://AC{'a' * 32}:{'b' * 32}@15550000000/15551111111"
LIMITED_URLS = [
    TEAMS,
    PAGERDUTY,
    SMS,
    "splunk://route@key",
    "tgram://123456789:token/1001001",
    "tgram://123456789:token/1001001?format=markdown",
    f"discord://{'1' * 18}/{'a' * 64}",
    "slack://T1/B1/token?blocks=yes",
    "wecombot://key",
    "kodi://kodi.invalid",
]


def read_teams_lines(transport):
    [request] = transport.take_requests()
    text = request.payload["attachments"][0]["content"]["body"][-1]["text"]
    assert len(text) <= 1000 and not re.search(r"(?<!\n)\n(?!\n)", text)
    return text.replace("\\", "").split("\n\n")


def test_teams_gets_a_line_for_each_of_twelve_incidents(database, transport):
    database.open_incidents(*range(12), feature="x")
    assert database.run_notify(TEAMS) == 0
    lines = read_teams_lines(transport)
    assert all(sum(get_incident_id(number) in line for line in lines) == 1 for number in range(12))
    assert lines[1].startswith("What: ") and lines[3].startswith("Action: ")


def test_teams_gets_a_count_of_the_incidents_that_do_not_fit(database, transport):
    database.open_incidents(*range(40))
    assert database.run_notify(TEAMS) == 0
    lines = read_teams_lines(transport)
    listed_count = sum(line.startswith("Opened: ") for line in lines)
    assert listed_count > 4 and lines[-1] == f"And {40 - listed_count} more in the table drift_incidents."


def test_a_pagerduty_summary_is_within_its_limit_with_the_title(database, transport):
    database.open_incidents(1, feature="f" * 300, message="m" * 2000)
    assert database.run_notify(PAGERDUTY) == 0
    summary = transport.requests[0].payload["payload"]["summary"]
    assert 1000 < len(summary) <= 1024 and summary.startswith("Driftline: ") and get_incident_id(1) in summary


@pytest.mark.parametrize("url", LIMITED_URLS)
@pytest.mark.parametrize("text", ["price (1.5) is missing. ", "价格缺失。" * 120], ids=["short", "long"])
def test_apprise_would_neither_split_nor_cut_a_message(url, text):
    service = Apprise.instantiate(url)
    for count in (1, 3, 12, 200):
        title, body = Layout(service).render_message(Message(text, [["Opened: x", text, text]] * count, None))
        [whole], split = (
            list(service._build_send_calls(body, title, overflow=mode, body_format="text"))
            for mode in ("upstream", "split")
        )
        assert [each["body"] for each in split] == [whole["body"]]
        remainder = re.search(r"And (\d+) more", body)
        assert whole["body"].count("Opened: x") + (int(remainder[1]) if remainder else 0) == count


def test_a_lasting_rise_in_error_has_one_count_of_windows(database, transport):
    facts = Degradation("mae", "realized", 13, 10, Diagnosis(Cause.UNKNOWN), threshold=12, run_length=2)
    finding = render_alert(Alert("performance", "warning", facts)).finding
    database.open_incidents(1, feature=None, kind="performance", message=finding)
    database.run_notify("json://webhook.invalid")
    body = transport.requests[0].payload["message"]
    assert finding in body and re.findall(r"\d+ (?:\w+ )?windows?", body) == ["1 alerting window"]
