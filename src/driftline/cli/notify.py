"""`driftline notify`."""

import os
from contextlib import nullcontext
from typing import Annotated, Literal

from typer import Argument, Option

from driftline.cli.location import (
    Database,
    ProfilesDirectory,
    ProjectDirectory,
    Schema,
    Target,
    find_location,
)
from driftline.errors import SettingsError

URLS_VARIABLE = "DRIFTLINE_NOTIFY_URLS"


def notify(
    urls: Annotated[
        list[str] | None,
        Argument(metavar="[URL]...", help=f"Apprise URLs. Default: those in {URLS_VARIABLE}."),
    ] = None,
    is_dry_run: Annotated[
        bool, Option("--dry-run", help="Print the messages. Send and record nothing.")
    ] = False,
    monitors: Annotated[
        list[str] | None,
        Option("--monitor", metavar="NAME", help="Only this monitor and its versions. Repeatable."),
    ] = None,
    min_severity: Annotated[
        Literal["warning", "critical"], Option(help="Announce only incidents of at least this severity.")
    ] = "warning",
    project_directory: ProjectDirectory = None,
    profiles_directory: ProfilesDirectory = None,
    target: Target = None,
    database: Database = None,
    schema: Schema = None,
) -> None:
    """Send new, worse and resolved incidents.

    Sends each destination one message with what has changed since its last one: to Slack, Teams, email,
    a webhook or any other service of Apprise. An incident service, such as PagerDuty, gets one event per
    incident. Run it after `dbt build`.
    """
    from driftline.notifications.destinations import parse_destinations
    from driftline.notifications.dispatch import Dispatcher, Subscription
    from driftline.notifications.store import NotificationStore

    # This comes first, because it loads the project's `.env`.
    location = find_location(project_directory, profiles_directory, target, database, schema)
    destinations = parse_destinations(urls or [os.environ.get(URLS_VARIABLE, "")])
    if not destinations and not is_dry_run:
        raise SettingsError(f"There is no destination. Pass Apprise URLs, or set {URLS_VARIABLE}.")
    with location.open_engine(is_writable=not is_dry_run) as (engine, report):
        store = NotificationStore(engine, report)
        # The lock is that of the reports' schema, so it excludes other calls and not dbt.
        with nullcontext() if is_dry_run else engine.hold_lock(report):
            dispatcher = Dispatcher(store, Subscription(monitors or [], min_severity), print)
            print(dispatcher.describe_state())
            if is_dry_run:
                dispatcher.preview_all(destinations)
            else:
                dispatcher.deliver_all(destinations)
