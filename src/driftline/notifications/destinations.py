"""Delivers messages through Apprise. No URL leaves this module, nor Apprise's log, which may quote one."""

import hashlib
import re
from collections.abc import Sequence

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from driftline.errors import DriftlineError, SettingsError
from driftline.notifications.wording import Message

# About a dozen incidents. A longer message goes unread.
MAX_MESSAGE_LENGTH = 4000
NOTIFY_TYPES = {"critical": NotifyType.FAILURE, "warning": NotifyType.WARNING, None: NotifyType.SUCCESS}
# Leaving the password out of a destination's id lets it be rotated without repeating messages.
PASSWORD = re.compile(r"^(\w+://[^:/?@]*):[^/?]*(?=@)|([?&]pass(?:word)?=)[^&]*")


class DeliveryError(DriftlineError):
    """A destination did not take a message."""


class Destination:
    """One Apprise URL. `number` is its position among the URLs, by which errors name it."""

    def __init__(self, url: str, number: int) -> None:
        # By default a message carries Apprise's name, and links to images on its site.
        asset = AppriseAsset(app_id="Driftline", app_desc="Driftline", image_url_mask="", image_url_logo="")
        service = Apprise.instantiate(url, asset)
        if service is None:
            raise SettingsError(
                f"URL {number} is not a valid Apprise URL, such as slack://TOKEN_A/TOKEN_B/TOKEN_C or "
                "mailtos://USER:PASSWORD@example.com. It is not shown, because it may hold credentials."
            )
        self._sender = Apprise(service, asset)
        self.label = f"URL {number} ({service.service_name})"
        self.max_message_length = min(service.body_maxlen, MAX_MESSAGE_LENGTH)
        # A slow hash, because other parts of a URL can be short secrets too.
        digest = hashlib.scrypt(PASSWORD.sub(r"\1\2", url).encode(), salt=b"driftline", n=2**14, r=8, p=1)
        self.destination_id = f"{url.partition(':')[0].lower()}:{digest.hex()[:16]}"

    def send(self, message: Message) -> None:
        """Deliver a message, or raise DeliveryError."""
        notify_type = NOTIFY_TYPES[message.severity]
        with self._sender.notify(message.body, message.title, notify_type, NotifyFormat.TEXT) as result:
            if not result:
                log = " ".join(entry.message for entry in result.logs())
                raise DeliveryError(f"Delivery to {self.label} failed: {_describe_failure(log)}.")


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
        return "the connection or the login failed"
    return "the service did not accept the message"
