"""Sends to some of a URL's targets, such as channels or recipients, and tracks which took the message."""

import hmac
from collections.abc import Callable

from apprise import NotifyBase
from apprise.plugins.email import NotifyEmail


class TargetTracker:
    """Replaces the hooks with which an Apprise service skips the targets that an earlier attempt reached."""

    def __init__(self, service: NotifyBase, hash_key: bytes) -> None:
        self._hash_key = hash_key
        self._is_selected: Callable[[str], bool] = lambda _: True
        self.delivered_targets: set[str] = set()
        vars(service).update(is_delivered=self._is_skipped, mark_delivered=self._mark_delivered)
        if isinstance(service, NotifyEmail):
            _separate_copies(service)

    def start_message(self, is_selected: Callable[[str], bool]) -> None:
        """Limit the next message to the targets for whose id `is_selected` holds."""
        self._is_selected, self.delivered_targets = is_selected, set()

    def _is_skipped(self, key: object, per_message: bool = False) -> bool:
        target = self._hash_target(key)
        return target is not None and (target in self.delivered_targets or not self._is_selected(target))

    def _mark_delivered(self, key: object, per_message: bool = False) -> None:
        if target := self._hash_target(key):
            self.delivered_targets.add(target)

    def _hash_target(self, key: object) -> str | None:
        """Return the target's id, or None for the sentinel with which Apprise marks a whole message."""
        if type(key) is object:
            return None
        # A target can be a token, or an address that a hash without a secret key would not hide.
        return hmac.digest(self._hash_key, repr(key).encode(), "sha256").hex()[:16]


def _separate_copies(service: NotifyEmail) -> None:
    """Make each `cc` and `bcc` address a target: Apprise fails a whole mail if one of them is refused."""
    copies = (service.cc | service.bcc) - {address for _, address in service.targets}
    service.targets += [(service.names.get(address, False), address) for address in sorted(copies)]
    service.cc, service.bcc = set(), set()
