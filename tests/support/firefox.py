"""Drives Debian's Firefox over WebDriver BiDi. Playwright needs commands that its ESR builds lack."""

import base64
import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from threading import Thread

import pytest
from websockets.sync.client import connect

TIMEOUT_SECONDS = 120
# No telemetry, no updates, and no host name resolves.
PREFERENCES = {
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "ArrowUp": "\ue013"}


@contextmanager
def launch_firefox(profile_directory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.fail("there is no firefox-esr or firefox on PATH")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile_directory / "user.js").write_text("".join(lines))
    # The remote agent listens on loopback only.
    command = [path, "--headless", "--no-remote", "--profile", profile_directory, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            matches = (re.search(r"BiDi listening on (ws://\S+)", line) for line in process.stderr)
            address = next(match[1] for match in matches if match)
            # A full pipe would block the browser.
            Thread(target=process.stderr.read, daemon=True).start()
            with connect(f"{address}/session", max_size=None, proxy=None, ping_interval=None) as socket:
                yield FirefoxDriver(socket)
        finally:
            process.terminate()


class FirefoxDriver:
    """One tab. `errors` collects script errors and requests for anything but a file."""

    def __init__(self, socket):
        self.socket, self.command_ids, self.errors = socket, count(1), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
        self.context = self._send("browsingContext.create", type="tab")["context"]

    def navigate(self, url):
        self._send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def resize(self, width, height):
        self._send(
            "browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height}
        )

    def evaluate(self, expression):
        result = self._send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert result["type"] == "success", result["exceptionDetails"]["text"]
        return json.loads(result["result"]["value"])

    def move_pointer(self, x, y):
        self._perform("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)})

    def click_pointer(self):
        self._perform("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def press_key(self, key):
        self._perform(
            "key", *({"type": action, "value": KEYS.get(key, key)} for action in ("keyDown", "keyUp"))
        )

    def print_pdf(self):
        page = {"width": 21, "height": 29.7}
        return base64.b64decode(self._send("browsingContext.print", context=self.context, page=page)["data"])

    def _perform(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self.context, actions=[source])

    def _send(self, method, **params):
        command_id = next(self.command_ids)
        self.socket.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(TIMEOUT_SECONDS))).get("id") != command_id:
            event = message.get("params", {})
            if event.get("level") == "error":
                self.errors.append(event["text"])
            elif "request" in event and not event["request"]["url"].startswith(("file:", "data:", "about:")):
                self.errors.append(event["request"]["url"])
        assert message["type"] == "success", message
        return message["result"]
