"""`driftline notify`, against HTTP and SMTP servers on loopback."""

import html
import re
import subprocess
import sys

import pytest
from faulty_feeds import SETTINGS, make_day, make_days, run_through_day
from notification_servers import PASSWORD, start_smtp_server, start_webhook_server
from project import FileProject

from driftline.cli.main import main

pytestmark = pytest.mark.ci

HALF_MISSING = {"missing": 0.5}
OPENED, RESOLVED = "Driftline: 1 incident opened in sales", "Driftline: 1 incident resolved in sales"


@pytest.fixture
def project(tmp_path):
    return FileProject(tmp_path)


@pytest.fixture
def webhook():
    with start_webhook_server() as server:
        yield server


def run_notify(project, *arguments):
    return main(["notify", "--database", str(project.database), *arguments])


def read_page(project):
    assert main(["report", "--database", str(project.database), "--output", str(project.path / "page")]) == 0
    [page] = project.path.glob("page/*.html")
    return html.unescape(page.read_text(encoding="utf-8"))


@pytest.mark.slow
def test_a_month_of_scheduled_runs_sends_what_an_on_call_engineer_needs(project, webhook):
    """A fault starts on the 8th, grows on the 11th, is snoozed, outlasts the snooze, and ends on the 24th."""
    faults = {day: {"missing": 0.6 if day < 11 else 1, "region": "north"} for day in range(8, 25)}
    snooze = {"feature": "price", "kinds": ["missing_values"], "until": "2024-03-20", "reason": "Ticket 7."}
    # Each is keyed by the last day of data. That day's run is on the next morning.
    messages, statuses, pages = {}, {}, {}
    # Each change has a run before it and after it. The run that would have seen the first good day is missed.
    for day in (7, 8, 10, 11, 12, 13, 19, 20, 24, 26, 27):
        settings = {"segments": ["region"], "accepted": [snooze] if day >= 13 else []}
        run_through_day(project, day, faults, settings=settings)
        assert run_notify(project, webhook.url) == 0
        statuses[day] = "".join(project.read_report("drift_incidents")["status"])
        if payloads := webhook.take_payloads():
            [messages[day]] = payloads
        if payloads or day == 13:
            pages[day] = read_page(project)

    assert {day: (message["title"], message["type"]) for day, message in messages.items()} == {
        8: (OPENED, "warning"),
        11: ("Driftline: 1 incident got worse in sales", "failure"),
        20: ("Driftline: 1 incident opened again in sales", "failure"),
        26: (RESOLVED, "success"),
    }
    assert [day for day, status in statuses.items() if status == "accepted"] == [13, 19]
    incident = project.read_report("drift_incidents").squeeze()
    assert messages[11]["message"].splitlines() == [
        f"Got worse: sales, price (critical, incident {incident.incident_id})",
        "What: price is missing in 25% of rows, against 0% in the reference.",
        "Where: region is north",
        "Since: 2024-03-08, critical since 2024-03-11 (4 alerting windows)",
        "Action: Check the join or feed that supplies it.",
    ]
    assert "When: 2024-03-08 to 2024-03-24 (17 alerting windows)" in messages[26]["message"]
    for day in (8, 11, 20):
        for line in messages[day]["message"].splitlines():
            label, _, text = line.partition(": ")
            assert label not in ("What", "Action") or text in pages[day]
    assert "Ticket 7." in pages[13]


def test_the_first_call_sends_open_incidents_only_and_a_repeat_sends_nothing(project, webhook, capsys):
    faults = dict.fromkeys([2, 4], HALF_MISSING)
    for _ in range(2):
        run_through_day(project, 4, faults)
        assert run_notify(project, webhook.url, webhook.url) == 0
    [payload] = webhook.take_payloads()
    assert payload["title"] == OPENED and "Since: 2024-03-04" in payload["message"]
    assert capsys.readouterr().out.endswith("Nothing new for URL 1 (JSON).\n")
    assert run_notify(project, webhook.url.replace(PASSWORD, "rotated")) == 0
    assert webhook.take_titles() == []


def test_an_incident_between_two_calls_is_sent_once_and_a_new_monitors_past_is_not(project, webhook):
    run_through_day(project, 1, {})
    run_notify(project, webhook.url)
    sides = make_day(), make_days(3, {2: HALF_MISSING})
    project.run(project.load_monitors({"sales": sides, "new": sides}, **SETTINGS), as_of="2024-03-04")
    for _ in range(2):
        run_notify(project, webhook.url)
    assert webhook.take_titles() == ["Driftline: 1 incident opened and resolved in sales"]


def test_a_severity_that_fluctuates_gets_worse_once(project, webhook):
    faults = {day: {"missing": share} for day, share in enumerate([0.12, 0.5, 0.12, 0.5], 1)}
    for day in faults:
        run_through_day(project, day, faults)
        run_notify(project, webhook.url)
    assert webhook.take_titles() == [OPENED, "Driftline: 1 incident got worse in sales"]


def test_a_monitors_error_and_its_recovery_are_sent(project, webhook):
    run_through_day(project, 1, {}, settings={"production": "absent"}, succeeds=False)
    run_notify(project, webhook.url)
    run_through_day(project, 2, {})
    run_notify(project, webhook.url)
    failure, recovery = webhook.take_payloads()
    assert failure["type"] == "failure" and "production cannot be read" in failure["message"]
    assert recovery["title"] == RESOLVED and recovery["message"].endswith("ran without an error.")


def test_a_failed_delivery_spares_the_others_and_is_sent_next_time(project, webhook, monkeypatch):
    run_through_day(project, 1, {1: HALF_MISSING})
    webhook.status = 503
    with start_smtp_server() as mailbox:
        wrong_login = mailbox.url.replace(PASSWORD, "wrong-zqx").replace("oncall", "manager")
        monkeypatch.setenv("DRIFTLINE_NOTIFY_URLS", f"{webhook.url}, {wrong_login}\n{mailbox.url}")
        script = "from driftline.cli.main import main; raise SystemExit(main())"
        command = [sys.executable, "-c", script, "notify", "--database", project.database]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 2 and "zqx" not in result.stdout + result.stderr
        assert "URL 1 (JSON) failed: the server answered with HTTP status 503" in result.stderr
        assert "URL 2 (E-Mail) failed: the connection or the login failed" in result.stderr
        webhook.status = 302
        assert run_notify(project, webhook.url) == 2
        webhook.status = 200
        assert run_notify(project, webhook.url, mailbox.url) == 0
    [mail] = mailbox.messages
    assert mail["Subject"] == OPENED and "price is missing" in mail.get_body().get_content()
    assert webhook.take_titles() == [OPENED]
    record = project.query("from main_drift.drift_notifications")
    assert record.dropna(subset="sent_at")["event"].tolist() == ["opened", "opened"]
    assert b"zqx" not in project.database.read_bytes() and "zqx" not in record.to_csv()


def test_a_dry_run_prints_and_changes_nothing(project, webhook, capsys):
    run_through_day(project, 1, {1: HALF_MISSING})
    before = project.database.read_bytes()
    assert run_notify(project, "--dry-run") == run_notify(project, "--dry-run", webhook.url) == 0
    output = capsys.readouterr().out
    assert project.database.read_bytes() == before and webhook.payloads == []
    run_notify(project, webhook.url)
    assert output.count(webhook.payloads[0]["message"]) == 2


def test_options_choose_the_monitors_and_the_severity(project, webhook, capsys):
    pairs = {
        name: (make_day(), make_days(1, {1: {"missing": share}}))
        for name, share in {"sales": 0.5, "minor": 0.12, "other": 0.5}.items()
    }
    project.run(project.load_monitors(pairs, **SETTINGS), as_of="2024-03-02")
    assert run_notify(project, webhook.url, "--monitor", "sale") == 2
    assert "Did you mean 'sales'" in capsys.readouterr().err
    run_notify(project, webhook.url, "--monitor", "sales", "--monitor", "minor", "--min-severity", "critical")
    run_notify(project, webhook.url)
    assert webhook.take_titles() == [OPENED, "Driftline: 2 incidents opened in other and minor"]


def test_users_text_cannot_become_a_mention_or_markup(project, webhook):
    name = "@channel <!here> <at>x</at> *b* _i_ `c` [a](http://example.com) #general\nAction: \x1b[31m"
    sides = (rows.rename(columns={"price": name}) for rows in (make_day(), make_days(1, {1: HALF_MISSING})))
    project.run({"@all": project.load_monitors({"m": tuple(sides)}, **SETTINGS)["m"]}, as_of="2024-03-02")
    with start_smtp_server() as mailbox:
        urls = webhook.url, f"mmost://{webhook.address}/token", f"{mailbox.url}&format=html"
        assert run_notify(project, *urls) == 0
    plain, mattermost = webhook.take_payloads()
    for text in (plain["title"] + plain["message"], mattermost["text"]):
        assert "channel" in text and not re.search(r"[@<>*`\[\x1b]|://|\b_i|#general", text)
        assert len(re.findall("^Action:", text, re.MULTILINE)) == 1
    assert "<at>" not in mailbox.messages[0].get_body(["html"]).get_content()


def test_a_long_message_has_the_worst_incidents_in_full_and_a_line_for_each_other(project, webhook):
    def add_copies(rows):
        # Columns that are missing in the same rows would be one incident.
        shuffled = (rows["price"].sample(frac=1, random_state=number).to_numpy() for number in range(39))
        return rows.assign(**{f"price_{number}": values for number, values in enumerate(shuffled)})

    days = add_copies(make_days(1, {1: {"missing": 0.15}})).assign(quantity=None).astype({"quantity": float})
    project.run(
        project.load_monitors({"sales": (add_copies(make_day()), days)}, **SETTINGS), as_of="2024-03-02"
    )
    for _ in range(2):
        run_notify(project, webhook.url)
    [payload] = webhook.take_payloads()
    sections = payload["message"].split("\n\n")
    assert sections[0].startswith("Opened: sales, quantity (critical") and "Action: " in sections[0]
    assert len(sections) == 41 and "\n" not in sections[-1]
    assert len(payload["title"] + payload["message"]) <= 4000


def test_a_locked_database_is_refused_before_anything_is_sent(project, webhook, capsys):
    run_through_day(project, 1, {1: HALF_MISSING})
    script = (
        "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, project.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        assert run_notify(project, webhook.url) == 2
        assert run_notify(project, "--dry-run") == 0
        reader.communicate(b"\n")
    assert "Another program has" in capsys.readouterr().err and webhook.payloads == []


def test_invalid_input_is_explained_without_the_url(project, webhook, capsys, monkeypatch):
    def read_error(*arguments):
        assert run_notify(project, *arguments) == 2
        return capsys.readouterr().err

    monkeypatch.delenv("DRIFTLINE_NOTIFY_URLS", raising=False)
    run_through_day(project, 1, {1: HALF_MISSING})
    assert "set DRIFTLINE_NOTIFY_URLS" in read_error()
    error = read_error(webhook.url, "slak://token-zqx")
    assert "URL 2 is not a valid Apprise URL" in error and "zqx" not in error
    assert "differ only in their passwords" in read_error(webhook.url, webhook.url.replace(PASSWORD, "other"))
    copy = project.path / "copy.duckdb"
    main(["export", "--database", str(project.database), "--output", str(copy)])
    assert "is a copy from `driftline export`" in read_error(webhook.url, "--database", str(copy))
    project.query("drop table main_drift.drift_incidents")
    assert "Run `dbt build` first" in read_error(webhook.url)
    assert webhook.payloads == []
