"""Services that page someone and keep incidents of their own, such as PagerDuty."""

from types import SimpleNamespace
from typing import Any

from apprise import NotifyBase
from apprise.plugins.betterstack import BetterStackMode, NotifyBetterStack
from apprise.plugins.jira import NotifyJira
from apprise.plugins.opsgenie import NotifyOpsgenie
from apprise.plugins.signl4 import NotifySIGNL4
from apprise.plugins.spike import NotifySpike
from apprise.plugins.xmatters import NotifyXMatters

# Apprise's names for the key of an incident, and for the action that resolves one.
KEY_PARAMETERS = ("dedup", "alias", "entity_id")
RESOLVE_ACTIONS = ("resolve", "close")


class IncidentKeySetter:
    """Points a service's next message at one incident."""

    def __init__(self, service: Any, key_attribute: str, resolve_action: str) -> None:
        self._service, self._key_attribute = service, key_attribute
        self._opening_attributes = {"action": service.action}
        self._resolving_attributes: dict[str, str | None] = {"action": resolve_action}
        if isinstance(service, NotifySIGNL4):
            # The URL's `status` overrides `action`.
            self._opening_attributes["status"], self._resolving_attributes["status"] = service.status, None
        if isinstance(service, NotifyOpsgenie | NotifyJira):
            service.__class__ = type(type(service).__name__, (AliasMixin, type(service)), {})
            # A second request with the same alias is a duplicate, so the first must name every responder.
            service.batch_size = max(1, len(service.targets))

    def select_incident(self, incident_id: str, is_resolved: bool) -> None:
        """Set the key, and the action: the URL's own, or else the one that resolves."""
        attributes = self._resolving_attributes if is_resolved else self._opening_attributes
        vars(self._service).update(attributes | {self._key_attribute: incident_id})


class AliasMixin:
    """Closes an Opsgenie or Jira alert by its alias.

    Apprise closes only the request ids in its `store`, and reports success if there are none.
    """

    alias: str

    @property
    def store(self) -> SimpleNamespace:
        """A store whose only request id is `alias`."""
        return SimpleNamespace(get=lambda *_: [self.alias], set=lambda *_, **__: None, clear=lambda *_: None)

    def _fetch(self, method: object, url: str, payload: object, params: object = None) -> object:
        return super()._fetch(method, url, payload, params and {"identifierType": "alias"})  # type: ignore[misc]


def create_key_setter(service: NotifyBase) -> IncidentKeySetter | None:
    """Return a setter if the service takes an incident's key, and has an action that resolves it."""
    parameters: dict[str, Any] = service.template_args
    actions = parameters.get("action", {}).get("values", ())
    key = next((name for name in KEY_PARAMETERS if name in parameters), None)
    action = next((name for name in RESOLVE_ACTIONS if name in actions), None)
    if key is None or action is None:
        return None
    return IncidentKeySetter(service, parameters[key].get("alias_of", key), action)


def is_trigger_only(service: NotifyBase) -> bool:
    """Return whether every message that Apprise sends to the service opens an incident."""
    if isinstance(service, NotifyBetterStack):
        return bool(service.mode != BetterStackMode.LOGS)
    return isinstance(service, NotifySpike | NotifyXMatters)
