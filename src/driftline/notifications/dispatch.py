"""Sends each destination what is new to it, and records that."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from driftline.config.suggestions import suggest_choice
from driftline.errors import SettingsError
from driftline.incidents.records import Incident
from driftline.notifications.destinations import DeliveryError, Destination
from driftline.notifications.events import Event, EventType, RecordedEvent, list_events
from driftline.notifications.layout import Layout
from driftline.notifications.store import NotificationStore
from driftline.notifications.wording import Message, compose_digest
from driftline.reporting.formatting import format_count
from driftline.runtime.monitor_names import find_configured_name

# The id of a channel or a recipient with its own history. None stands for all other targets of the URL.
type Target = str | None


@dataclass(frozen=True)
class Subscription:
    """The incidents that destinations hear of. No `monitors` means all."""

    monitors: Sequence[str]
    min_severity: str

    def covers_monitor(self, monitor_name: str) -> bool:
        """Return whether a monitor is one of `monitors`, or a version of one."""
        return not self.monitors or find_configured_name(monitor_name, self.monitors) is not None


class Dispatcher:
    """Creating one reads the incidents. `report` receives the text for the terminal."""

    def __init__(
        self, store: NotificationStore, subscription: Subscription, report: Callable[[str], None]
    ) -> None:
        self.store, self.subscription, self.report = store, subscription, report
        self.incidents, self.last_runs = store.read_incidents(), store.read_last_runs()
        for name in subscription.monitors:
            if name not in self.last_runs:
                hint = suggest_choice(name, self.last_runs)
                raise SettingsError(f"--monitor must name a monitor that has run; got {name!r}. {hint}")

    def describe_state(self) -> str:
        """Return the number of open incidents, with the time of the run that they are from."""
        times = [time for name, time in self.last_runs.items() if self.subscription.covers_monitor(name)]
        if not times:
            return "No monitor has run yet."
        open_count = sum(each.status == "open" and self._is_covered(each) for each in self.incidents)
        return (
            f"{format_count(open_count, 'open incident')} as of the run at {max(times):%Y-%m-%d %H:%M} UTC."
        )

    def preview_all(self, destinations: Sequence[Destination]) -> None:
        """Report the messages that each destination would get, or with none that of a new one."""
        for destination in destinations:
            histories = self.store.read_histories(destination.destination_id)
            batches = _group_targets(destination, self._list_pending_events(histories))
            messages = [destination.compose_message(events) for events in batches]
            self._preview_messages(destination.label, destination.layout, messages)
        if not destinations:
            events = [event for event in self._list_events([]) if not event.type.is_silent]
            self._preview_messages("a new destination", Layout(), [compose_digest(events)] if events else [])

    def _preview_messages(self, label: str, layout: Layout, messages: Sequence[Message]) -> None:
        for title, body in map(layout.render_message, messages):
            self.report(f"Would send to {label}:\n\n{title}\n\n{body}\n")
        if not messages:
            self.report(f"Nothing new for {label}.")

    def deliver_all(self, destinations: Sequence[Destination]) -> None:
        """Notify every destination, and then raise DeliveryError if any has failed."""
        self.store.prepare_table()
        errors = [error for destination in destinations for error in self._deliver_messages(destination)]
        if errors:
            raise DeliveryError(
                "\n".join([*dict.fromkeys(errors), "The next call sends what was not delivered."])
            )

    def _deliver_messages(self, destination: Destination) -> list[str]:
        """Return the errors. Recording follows delivery, so a kill can repeat a message but not lose one."""
        record_events = partial(self.store.record_events, destination.destination_id)
        histories = self.store.read_histories(destination.destination_id)
        pending = self._list_pending_events(histories)
        for target, events in pending.items():
            silent_events = [_silence_event(each) for each in events if not destination.is_announced(each)]
            record_events([target], silent_events, is_first_call=not histories[target])
        batches = _group_targets(destination, pending)
        errors, separate_targets = [], set(pending)
        for batch, targets in batches.items():
            result = destination.send_events(batch, partial(_is_selected, targets, pending))
            if result.error:
                errors.append(result.error)
                separate_targets |= result.delivered_targets
            delivered = (result.delivered_targets & separate_targets) | (set() if result.error else targets)
            record_events(delivered, batch)
            if delivered:
                scope = "" if not result.error and len(targets) == len(pending) else "some targets of "
                self.report(f"Sent to {scope}{destination.label}: {destination.compose_message(batch).title}")
        if not batches:
            self.report(f"Nothing new for {destination.label}.")
        return errors

    def _list_pending_events(self, histories: dict[Target, list[RecordedEvent]]) -> dict[Target, list[Event]]:
        return {target: self._list_events(history) for target, history in histories.items()}

    def _list_events(self, history: list[RecordedEvent]) -> list[Event]:
        # The other monitors' past is skipped too, so that a later call which covers them does not replay it.
        return [
            event
            for event in list_events(self.incidents, history, self.subscription.min_severity)
            if self._is_covered(event.incident) or event.type == EventType.SKIPPED
        ]

    def _is_covered(self, incident: Incident) -> bool:
        return any(map(self.subscription.covers_monitor, incident.list_monitors()))


def _group_targets(
    destination: Destination, pending: dict[Target, list[Event]]
) -> dict[tuple[Event, ...], set[Target]]:
    """Return the events of each message, with the targets that need it."""
    batches = defaultdict(set)
    for target, events in pending.items():
        for batch in destination.split_events(list(filter(destination.is_announced, events))):
            batches[batch].add(target)
    return batches


def _is_selected(targets: Collection[Target], known_targets: Collection[Target], target: str) -> bool:
    return (target if target in known_targets else None) in targets


def _silence_event(event: Event) -> Event:
    return event if event.type.is_silent else replace(event, type=EventType.SKIPPED)
