"""Delivers messages through Apprise. No URL leaves this module, nor Apprise's log, which may quote one."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType

from driftline.errors import DriftlineError, SettingsError
from driftline.notifications.events import Event
from driftline.notifications.incident_services import create_key_setter, is_trigger_only
from driftline.notifications.layout import Layout
from driftline.notifications.targets import TargetTracker
from driftline.notifications.wording import Message, compose_digest, compose_incident_message

NOTIFY_TYPES = {"critical": NotifyType.FAILURE, "warning": NotifyType.WARNING, None: NotifyType.SUCCESS}
# Apprise waits 4 seconds. A slower server has often taken the message, and would get it again at every call.
READ_TIMEOUT_SECONDS = 30.0
# Leaving the password out of a destination's id lets it be rotated without repeating messages.
PASSWORD = re.compile(r"^(\w+://[^:/?@]*):[^/?]*(?=@)|([?&]pass(?:word)?=)[^&]*")


class DeliveryError(DriftlineError):
    """A destination did not take a message."""


@dataclass(frozen=True)
class DeliveryResult:
    """The ids of the targets that took a message. `error` is None if every selected target did."""

    delivered_targets: set[str]
    error: str | None


class Destination:
    """One Apprise URL. `number` is its position among the URLs, by which errors name it."""

    def __init__(self, url: str, number: int) -> None:
        # By default a message carries Apprise's name, and links to images on its site.
        asset = AppriseAsset(app_id="Driftline", app_desc="Driftline", image_url_mask="", image_url_logo="")
        # A redirect turns a POST into a GET, and a login page's status 200 would count as a delivery.
        asset.http_redirects = False
        service = Apprise.instantiate(url, asset)
        if service is None:
            raise SettingsError(
                f"URL {number} is not a valid Apprise URL, such as slack://TOKEN_A/TOKEN_B/TOKEN_C or "
                "mailtos://USER:PASSWORD@example.com. It is not shown, because it may hold credentials."
            )
        if service.socket_read_timeout == NotifyBase.socket_read_timeout:
            service.socket_read_timeout = READ_TIMEOUT_SECONDS
        self._sender = Apprise(service, asset)
        self.label = f"URL {number} ({service.service_name})"
        self.layout = Layout(service)
        self._key_setter, self._is_trigger_only = create_key_setter(service), is_trigger_only(service)
        self._is_incident_service = self._key_setter is not None or self._is_trigger_only
        # A slow hash, because other parts of a URL can be short secrets too.
        digest = hashlib.scrypt(PASSWORD.sub(r"\1\2", url).encode(), salt=b"driftline", n=2**14, r=8, p=1)
        self.destination_id = f"{url.partition(':')[0].lower()}:{digest.hex()[:16]}"
        self._tracker = TargetTracker(service, hash_key=digest[32:])

    def is_announced(self, event: Event) -> bool:
        """Return whether the event is sent. Any other is only recorded."""
        if self._is_trigger_only:
            return event.type.is_opening
        # A merged incident continues under another id, so only a service that has its key needs to close it.
        is_merged = event.incident.resolution == "merged"
        return not event.type.is_silent and (self._key_setter is not None or not is_merged)

    def split_events(self, events: Sequence[Event]) -> list[tuple[Event, ...]]:
        """Return the events of each message: one for an incident service, and otherwise all."""
        if self._is_incident_service:
            return [(event,) for event in events]
        return [tuple(events)] if events else []

    def compose_message(self, events: Sequence[Event]) -> Message:
        """Return the message for an item of `split_events`."""
        return compose_incident_message(*events) if self._is_incident_service else compose_digest(events)

    def send_events(self, events: Sequence[Event], is_selected: Callable[[str], bool]) -> DeliveryResult:
        """Send an item of `split_events` to the targets for whose id `is_selected` holds."""
        message = self.compose_message(events)
        title, body = self.layout.render_message(message)
        if self._key_setter:
            self._key_setter.select_incident(events[0].incident.incident_id, events[0].incident.is_resolved)
        self._tracker.start_message(is_selected)
        with self._sender.notify(body, title, NOTIFY_TYPES[message.severity], NotifyFormat.TEXT) as result:
            log = " ".join(entry.message for entry in result.logs())
            error = None if result else f"Delivery to {self.label} failed: {_describe_failure(log)}."
        return DeliveryResult(self._tracker.delivered_targets, error)


def parse_destinations(urls: Sequence[str]) -> list[Destination]:
    """Return each distinct destination, or raise SettingsError. An item may list several URLs."""
    separated = [url for item in urls for url in re.split(r"[\s,]+(?=\w+://)", item.strip(" \t\r\n,")) if url]
    destinations: dict[str, Destination] = {}
    for url in dict.fromkeys(separated):
        destination = Destination(url, separated.index(url) + 1)
        if (other := destinations.setdefault(destination.destination_id, destination)) is not destination:
            raise SettingsError(
                f"{other.label} and {destination.label} differ only in their passwords, so they would share "
                "one record. Remove one, or add a parameter such as `?name=2` to it."
            )
    return list(destinations.values())


def _describe_failure(log: str) -> str:
    if status := re.search(r"error=(\d{3})\b", log):
        return f"the server answered with HTTP status {status[1]}"
    if re.search("connection|timed out|timeout", log, re.IGNORECASE):
        return "the connection or the login failed, or timed out"
    return "the service did not accept the message"
