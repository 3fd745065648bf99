"""HTTP and SMTP servers on loopback that keep what they receive."""

import email
import email.policy
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

HOST = "127.0.0.1"
PASSWORD = "hunter2-zqx"


class WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.payloads.append(payload)
        self.send_response(self.server.status)
        self.send_header("Location", "/login")
        self.end_headers()
        # Some services quote the request in their answer.
        self.wfile.write(json.dumps({"path": self.path}).encode())

    def do_GET(self):
        """Serve the login page to which a redirect leads."""
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class WebhookServer(HTTPServer):
    """Answers with `status`, and keeps the payloads that it accepts."""

    def __init__(self):
        super().__init__((HOST, 0), WebhookHandler)
        self.status, self.payloads = 200, []
        self.address = f"{HOST}:{self.server_port}"
        self.url = f"json://bot:{PASSWORD}@{self.address}/token-zqx"

    def take_payloads(self):
        payloads, self.payloads = self.payloads, []
        return payloads

    def take_titles(self):
        return [payload["title"] for payload in self.take_payloads()]


@contextmanager
def start_webhook_server():
    with WebhookServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Mailbox:
    """Keeps the mail of a client that has logged in with PASSWORD."""

    def __init__(self, port):
        self.messages = []
        addresses = "from=drift@example.com&to=oncall@example.com"
        self.url = f"mailto://bot:{PASSWORD}@{HOST}:{port}?smtp={HOST}&{addresses}"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def start_smtp_server():
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
    mailbox = Mailbox(port)
    controller = Controller(
        mailbox,
        hostname=HOST,
        port=port,
        server_hostname="localhost",
        auth_require_tls=False,
        authenticator=lambda *login: AuthResult(
            success=login[-1].password == PASSWORD.encode(), handled=False
        ),
    )
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
