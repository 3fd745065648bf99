"""An incident service gets one event per incident, keyed by its id, and its resolution."""

import pytest
from notification_transport import get_incident_id

PAGERDUTY = "pagerduty://routing-zqx@key-zqx"
UUID = "01234567-89ab-cdef-0123-456789abcdef"
# {URL: (the payload's field for the key, its field for the action, the action that resolves)}
KEYED_SERVICES = {
    PAGERDUTY: ("dedup_key", "event_action", "resolve"),
    f"{PAGERDUTY}?action=trigger&dedup=fixed": ("dedup_key", "event_action", "resolve"),
    "splunk://route@key-zqx": ("entity_id", "message_type", "RECOVERY"),
    "victorops://route@key-zqx/fixed?action=critical": ("entity_id", "message_type", "RECOVERY"),
    "pagertree://int_0123456789": ("id", "event_type", "resolve"),
    "signl4://secret-zqx": ("X-S4-ExternalID", "X-S4-Status", "resolved"),
    "signl4://secret-zqx?status=new": ("X-S4-ExternalID", "X-S4-Status", "resolved"),
    f"goalerts://goalert.invalid/{UUID}": ("dedup", "action", "close"),
    f"firehydrant://{UUID}": ("idempotency_key", "status", "CLOSED"),
    "ilert://il1api0123456789": ("alertKey", "eventType", "RESOLVE"),
    "squadcast://0123456789abcdef": ("event_id", "status", "resolve"),
    "opsimates://key-zqx@opsimate.invalid": ("id", "status", "resolved"),
    "incidentio://01GW2G3V0S59R238FAHPDS1R66/secret": ("deduplication_key", "status", "resolved"),
    "teampager://0123456789/tpwh_secret": ("dedupKey", "status", "resolved"),
}
TRIGGER_ONLY_URLS = [
    "betterstack://0123456789abcdef/oncall@example.com",
    f"spike://{'a' * 32}",
    f"xmatters://key-zqx@company/{UUID}",
]


def take_events(transport, url=PAGERDUTY):
    """Return the key of each request, and whether the request resolves it."""
    key, action, resolve = KEYED_SERVICES[url]
    return [(each.payload[key], each.payload.get(action) == resolve) for each in transport.take_requests()]


@pytest.mark.parametrize("url", KEYED_SERVICES)
def test_each_incident_is_opened_and_resolved_under_its_id(database, transport, url):
    first, second, third = map(get_incident_id, (1, 2, 3))
    database.open_incidents(1, 2)
    assert database.run_notify(url) == 0
    assert take_events(transport, url) == [(first, False), (second, False)]
    database.resolve_incident(1)
    database.open_incidents(3)
    assert database.run_notify(url) == 0
    assert take_events(transport, url) == [(first, True), (third, False)]


@pytest.mark.parametrize("scheme", ["opsgenie", "jira"])
def test_an_alert_has_every_responder_and_a_later_call_closes_it_by_its_alias(database, transport, scheme):
    url = f"{scheme}://key-zqx/@ann/#platform"
    database.open_incidents(1)
    assert database.run_notify(url) == 0
    [opening] = transport.take_requests()
    assert opening.payload["alias"] == get_incident_id(1) and len(opening.payload["responders"]) == 2
    database.resolve_incident(1)
    assert database.run_notify(url) == 0
    [closing] = transport.take_requests()
    assert closing.url == f"{opening.url}/{get_incident_id(1)}/close?identifierType=alias"


@pytest.mark.parametrize("url", TRIGGER_ONLY_URLS)
def test_a_service_that_cannot_resolve_gets_no_resolution(database, transport, url):
    database.open_incidents(1, 2)
    assert database.run_notify(url) == 0
    first, second = transport.take_requests()
    assert get_incident_id(1) in first.body and get_incident_id(2) in second.body
    database.resolve_incident(1)
    database.open_incidents(3)
    database.resolve_incident(3)
    assert database.run_notify(url) == 0
    assert transport.take_requests() == []


def test_no_way_of_closing_pages_or_leaves_a_page_open(database, transport):
    resolutions = ["passed", "new_level", "recomputed", "retired", "merged"]
    database.open_incidents(*range(5))
    database.run_notify(PAGERDUTY)
    transport.take_requests()
    # This one opens and resolves between two calls.
    database.open_incidents(5)
    for number, resolution in enumerate([*resolutions, "passed"]):
        database.resolve_incident(number, resolution)
    for _ in range(2):
        assert database.run_notify(PAGERDUTY) == 0
    assert take_events(transport) == [(get_incident_id(number), True) for number in range(6)]


def test_a_worse_incident_updates_its_page(database, transport):
    database.open_incidents(1, severity="warning")
    database.run_notify(PAGERDUTY)
    database.update_incident(1, severity="critical")
    database.run_notify(PAGERDUTY)
    payloads = [each.payload for each in transport.take_requests()]
    assert [each["payload"]["severity"] for each in payloads] == ["warning", "critical"]
    assert {each["dedup_key"] for each in payloads} == {get_incident_id(1)}
    assert payloads[0]["payload"]["summary"].startswith("Driftline: sales, price_1 (missing values)")


def test_a_rejected_event_neither_blocks_nor_repeats_the_others(database, transport):
    database.open_incidents(1, 2, 3)
    transport.rejected_texts = [get_incident_id(2)]
    assert database.run_notify(PAGERDUTY) == 2
    transport.rejected_texts = []
    assert database.run_notify(PAGERDUTY) == 0
    assert take_events(transport) == [(get_incident_id(number), False) for number in (1, 3, 2)]


def test_a_dry_run_prints_each_event(database, transport, capsys):
    database.open_incidents(1, 2)
    assert database.run_notify("--dry-run", PAGERDUTY) == 0
    assert capsys.readouterr().out.count("Would send to URL 1") == 2 and transport.requests == []
