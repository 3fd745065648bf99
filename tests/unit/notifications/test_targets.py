"""Each channel or recipient of a URL gets each event once, whatever happens to the others."""

import random
import re
from collections import Counter

import pytest
from notification_transport import get_incident_id

SLACK = "slack://T1zqx/B1zqx/token0zqx/#alive/#gone"
MAIL = "mailto://mail.invalid?smtp=mail.invalid&from=drift@example.com"
# {URL: (text that marks a request to the working target, the same for the failing target)}
URLS = {
    SLACK: ("#alive", "#gone"),
    "slack://xoxb-1234-token0zqx/#working/#broken": ("#working", "#broken"),
    "tgram://123456789:token_zqx/1001001/2002002": ("1001001", "2002002"),
    f"twilio://AC{'a' * 32}:{'b' * 32}@15550000000/15551111111/15552222222": ("15551111111", "15552222222"),
    f"{MAIL}&to=gone@example.com,alive@example.com": ("alive@", "gone@"),
    f"{MAIL}&to=alive@example.com&cc=gone@example.com": ("alive@", "gone@"),
    f"{SLACK}?retry=2&wait=0": ("#alive", "#gone"),
}


def count_requests(transport, *texts):
    requests = transport.take_requests()
    return [sum(text in str(request) for request in requests) for text in texts]


@pytest.mark.parametrize("url", URLS)
def test_a_failing_target_repeats_nothing_to_the_others_and_catches_up(database, transport, url):
    working, failing = URLS[url]
    database.open_incidents(1)
    transport.rejected_texts = [failing]
    assert [database.run_notify(url) for _ in range(2)] == [2, 2]
    assert count_requests(transport, working, failing) == [1, 0]
    transport.rejected_texts = []
    assert database.run_notify(url) == 0
    assert count_requests(transport, working, failing) == [0, 1]
    database.resolve_incident(1)
    assert database.run_notify(url) == 0
    assert count_requests(transport, working, failing) == [1, 1]


@pytest.mark.parametrize(
    ("prefix", "targets"),
    [
        ("slack://T1zqx/B1zqx/token0zqx", ["#first", "#second", "#third"]),
        ("betterstack://0123456789abcdef/oncall@example.com", ["team-a", "team-b", "team-c"]),
    ],
    ids=["digest", "incident service"],
)
def test_every_target_gets_every_incident_once_under_random_failures(database, transport, prefix, targets):
    rng, url = random.Random(0), "/".join([prefix, *targets])
    incident_ids = [get_incident_id(number) for number in range(16)]
    for number in range(0, 16, 2):
        database.open_incidents(number, number + 1)
        transport.rejected_texts = rng.sample([*targets, incident_ids[number]], rng.randrange(3))
        database.run_notify(url)
    transport.rejected_texts = []
    assert database.run_notify(url) == 0
    for target in targets:
        bodies = " ".join(each.body for each in transport.requests if target in each.body)
        assert Counter(re.findall(r"abcdef\d{6}", bodies)) == Counter(incident_ids)


def test_a_target_that_failed_for_a_whole_incident_hears_of_it_once(database, transport):
    database.open_incidents(1)
    transport.rejected_texts = ["#gone"]
    database.run_notify(SLACK)
    database.resolve_incident(1)
    database.run_notify(SLACK)
    transport.rejected_texts = []
    database.run_notify(SLACK)
    assert [
        (each.payload["channel"], each.payload["attachments"][0]["title"]) for each in transport.requests
    ] == [
        ("#alive", "Driftline: 1 incident opened in sales"),
        ("#alive", "Driftline: 1 incident resolved in sales"),
        ("#gone", "Driftline: 1 incident opened and resolved in sales"),
    ]


def test_the_record_and_the_output_hold_no_token_or_target(database, transport, capsys):
    database.open_incidents(1)
    transport.rejected_texts = ["#gone"]
    assert database.run_notify(SLACK) == 2
    output = capsys.readouterr()
    assert "Sent to some targets of URL 1 (Slack)" in output.out and "HTTP status 404" in output.err
    record = str(database.execute("from drift_notifications"))
    assert not re.search("zqx|alive|gone", output.out + output.err + record)


def test_a_record_without_targets_continues(database, transport):
    database.open_incidents(1)
    database.run_notify(SLACK)
    transport.take_requests()
    database.execute("alter table drift_notifications drop column target")
    assert database.run_notify("--dry-run", SLACK) == database.run_notify(SLACK) == 0
    assert transport.requests == []
    database.resolve_incident(1)
    transport.rejected_texts = ["#gone"]
    assert [database.run_notify(SLACK) for _ in range(2)] == [2, 2]
    [request] = transport.requests
    assert "1 incident resolved" in request.body
