"""Checks for the generic test `no_drift_alerts`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from driftline.config.durations import to_datetime
from driftline.config.suggestions import suggest_choice
from driftline.config.variables import RunVariables, parse_monitor_names
from driftline.engines.dialects import Dialect
from driftline.errors import SettingsError

SEVERITIES = ("warning", "critical")
PACKAGE_PREFIX = "model.driftline."
PACKAGE_TEST = "drift_has_no_alerts"
LATEST = f"{PACKAGE_PREFIX}drift_latest"


def check_arguments(variables: RunVariables, monitor: object, min_severity: object) -> None:
    """Raise SettingsError unless the arguments name a monitor and a severity."""
    parse_monitor_names("no_drift_alerts.monitor", monitor, variables.monitors)
    if min_severity not in SEVERITIES:
        raise SettingsError(
            f"min_severity is unknown; got {min_severity!r}. {suggest_choice(min_severity, SEVERITIES)}"
        )


@dataclass(frozen=True)
class GatedMonitor:
    """What a gate requires of a monitor. `oldest_end` ends the oldest recent window."""

    name: str
    # The condition for its rows and its versions'.
    is_own: str
    oldest_end: datetime


def describe_monitor(
    variables: RunVariables, name: str, dialect: Dialect, now: datetime
) -> GatedMonitor | None:
    """Return what a gate requires of a monitor, or None if it is retired. Invalid settings never pass."""
    from driftline.config.settings import parse_settings
    from driftline.planning.schedule import create_schedule
    from driftline.runtime.monitor_names import render_is_own

    is_own = render_is_own(dialect, "monitor", name, variables.monitors)
    try:
        settings = parse_settings(variables.monitors[name])
        schedule = create_schedule(settings, variables.as_of, now)
    except SettingsError:
        return GatedMonitor(name, is_own, datetime.max.replace(microsecond=0))
    if schedule.is_retired:
        return None
    return GatedMonitor(name, is_own, to_datetime(schedule.oldest_current_end))


def check_dependents(nodes: Mapping[str, Any], test: Mapping[str, Any], monitor: str) -> None:
    """Raise SettingsError if a failure of the test would not make dbt skip the models that it guards.

    dbt skips a model only if it is downstream of everything that the failed test reads.
    """
    children = defaultdict(list)
    for node_id, node in nodes.items():
        if node["resource_type"] in ("model", "snapshot"):
            for parent in node["depends_on"]["nodes"]:
                children[parent].append(node_id)

    def list_descendants(node_id: str) -> list[str]:
        descendants = list(children[node_id])
        for descendant in descendants:
            descendants += [child for child in children[descendant] if child not in descendants]
        return descendants

    guarded = next(parent for parent in test["depends_on"]["nodes"] if not parent.startswith(PACKAGE_PREFIX))
    readers = [
        node_id
        for node_id in list_descendants(guarded)
        if not node_id.startswith(PACKAGE_PREFIX) and LATEST not in list_descendants(node_id)
    ]
    if readers and set(readers).isdisjoint(list_descendants(LATEST)):
        raise SettingsError(
            f"no_drift_alerts for monitor '{monitor}' cannot stop {nodes[readers[0]]['name']} "
            "until that waits for the reports. "
            "Add this line to it: -- depends_on: {{ ref('drift_latest') }}"
        )
