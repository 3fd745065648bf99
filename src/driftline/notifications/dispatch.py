"""Sends each destination what is new to it, and records that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from driftline.config.suggestions import suggest_choice
from driftline.errors import SettingsError
from driftline.incidents.records import Incident
from driftline.notifications.destinations import MAX_MESSAGE_LENGTH, DeliveryError, Destination
from driftline.notifications.events import Event, EventType, RecordedEvent, list_events
from driftline.notifications.store import NotificationStore
from driftline.notifications.wording import compose_message
from driftline.reporting.formatting import format_count
from driftline.runtime.monitor_names import find_configured_name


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
        """Report the message that each destination would get, or with none that of a new one."""
        for destination in destinations:
            self._preview_message(destination)
        if not destinations:
            self._preview_message(None)

    def _preview_message(self, destination: Destination | None) -> None:
        history = self.store.read_history(destination.destination_id) if destination else []
        label = destination.label if destination else "a new destination"
        if events := [event for event in self._list_events(history) if not event.type.is_silent]:
            message = compose_message(
                events, destination.max_message_length if destination else MAX_MESSAGE_LENGTH
            )
            self.report(f"Would send to {label}:\n\n{message.title}\n\n{message.body}\n")
        else:
            self.report(f"Nothing new for {label}.")

    def deliver_all(self, destinations: Sequence[Destination]) -> None:
        """Notify every destination, and then raise DeliveryError if any has failed."""
        self.store.create_table()
        failures = []
        for destination in destinations:
            self.store.engine.renew_lock()
            try:
                self._deliver_message(destination)
            except DeliveryError as error:
                failures.append(str(error))
        if failures:
            raise DeliveryError("\n".join([*failures, "The next call sends what was not delivered."]))

    def _deliver_message(self, destination: Destination) -> None:
        """Recording follows delivery, so an interruption can repeat a message but not lose one."""
        history = self.store.read_history(destination.destination_id)
        events = self._list_events(history)
        silent_events = [event for event in events if event.type.is_silent]
        self.store.record_events(destination.destination_id, silent_events, is_first_call=not history)
        if announced_events := [event for event in events if not event.type.is_silent]:
            message = compose_message(announced_events, destination.max_message_length)
            destination.send(message)
            self.store.record_events(destination.destination_id, announced_events)
            self.report(f"Sent to {destination.label}: {message.title}")
        else:
            self.report(f"Nothing new for {destination.label}.")

    def _list_events(self, history: list[RecordedEvent]) -> list[Event]:
        # The other monitors' past is skipped too, so that a later call which covers them does not replay it.
        return [
            event
            for event in list_events(self.incidents, history, self.subscription.min_severity)
            if self._is_covered(event.incident) or event.type == EventType.SKIPPED
        ]

    def _is_covered(self, incident: Incident) -> bool:
        return any(map(self.subscription.covers_monitor, incident.list_monitors()))
