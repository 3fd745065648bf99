"""Stands in for the network below Apprise, and builds the tables that `driftline notify` reads."""

import hashlib
import json
import smtplib
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote_plus

import duckdb
import pytest
import requests
from apprise import URLBase
from report_tables import LAST_END

from driftline.cli.main import main

LOOKUP_FUNCTIONS = ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr", "getnameinfo")
# It is slow by design, and every call of `notify` repeats it.
cached_scrypt = cache(hashlib.scrypt)


@dataclass
class Request:
    url: str
    body: str

    @property
    def payload(self):
        return json.loads(self.body)


class Transport:
    """Keeps each HTTP request and mail, except those that contain an item of `rejected_texts`."""

    def __init__(self):
        self.requests, self.rejected_texts = [], []

    def take_requests(self):
        taken, self.requests = self.requests, []
        return taken

    def _accept_request(self, request):
        is_accepted = not any(text in str(request) for text in self.rejected_texts)
        self.requests += [request] * is_accepted
        return is_accepted

    def send_http(self, prepared, **_):
        body = prepared.body.decode() if isinstance(prepared.body, bytes) else prepared.body or ""
        is_form = "urlencoded" in prepared.headers.get("Content-Type", "")
        request = Request(prepared.url, unquote_plus(body) if is_form else body)
        response = requests.Response()
        response.status_code = 200 if self._accept_request(request) else 404
        answer = json.dumps({"ok": response.ok, "requestId": "request-1", "path": prepared.url}).encode()
        response._content = b"ok" if response.ok and "hooks.slack.com" in prepared.url else answer
        return response

    def send_mail(self, sender, recipients, message):
        refused = {each: (550, b"") for each in recipients if not self._accept_request(Request(each, ""))}
        if len(refused) == len(recipients):
            raise smtplib.SMTPRecipientsRefused(refused)
        return refused


@contextmanager
def patch_transport():
    """Yield a Transport. Sockets and name lookups are blocked, and an attempt at one fails the test."""
    transport, attempts = Transport(), []

    def block_call(*arguments, **_):
        attempts.append(arguments)
        raise OSError("Sockets are blocked in this test.")

    with pytest.MonkeyPatch.context() as patch:
        for name in LOOKUP_FUNCTIONS:
            patch.setattr(socket, name, block_call)
        patch.setattr(socket.socket, "__init__", block_call)
        patch.setattr(socket, "getfqdn", lambda *_: "client.invalid")
        patch.setattr(requests.Session, "send", staticmethod(transport.send_http))
        patch.setattr(smtplib.SMTP, "connect", lambda *_: (220, b""))
        patch.setattr(smtplib.SMTP, "quit", lambda *_: (221, b""))
        patch.setattr(smtplib.SMTP, "sendmail", staticmethod(transport.send_mail))
        patch.setattr(URLBase, "throttle", lambda *_, **__: None)
        patch.setattr(hashlib, "scrypt", cached_scrypt)
        yield transport
    # Apprise catches the OSError.
    assert attempts == []


class IncidentDatabase:
    """A DuckDB file of reports."""

    def __init__(self, path):
        self.path = path

    def execute(self, sql, *parameters):
        with duckdb.connect(self.path) as connection:
            connection.execute("use main_drift")
            return connection.execute(sql, parameters).fetchall()

    def open_incidents(self, *numbers, **values):
        """Add an incident for each number. Its id is `get_incident_id(number)`."""
        rows = [
            {
                "incident_id": get_incident_id(number),
                "monitor": "sales",
                "feature": f"price_{number}",
                "kind": "missing_values",
                "severity": "critical",
                "peak_severity": "critical",
                "status": "open",
                "started_at": LAST_END,
                "last_window_end": LAST_END,
                "window_count": 1,
                "is_historical": False,
                "message": f"price_{number} is missing in 50% of rows, against 0% in the reference.",
                "recommendation": "Check the join or feed that supplies it.",
            }
            | values
            for number in numbers
        ]
        placeholders = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(rows))
        self.execute(
            f"insert into drift_incidents ({', '.join(rows[0])}) values {placeholders}",
            *(value for row in rows for value in row.values()),
        )

    def update_incident(self, number, **values):
        assignments = ", ".join(f"{name} = ?" for name in values)
        sql = f"update drift_incidents set {assignments} where incident_id = ?"
        self.execute(sql, *values.values(), get_incident_id(number))

    def resolve_incident(self, number, resolution="passed"):
        self.update_incident(number, status="resolved", resolution=resolution, resolved_at=LAST_END)

    def run_notify(self, *arguments):
        return main(["notify", "--database", str(self.path), *arguments])


def get_incident_id(number):
    return f"abcdef{number:06}"
