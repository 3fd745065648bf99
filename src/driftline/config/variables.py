"""The dbt variables that control a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from driftline.config.durations import parse_timestamp
from driftline.config.suggestions import suggest_choice
from driftline.errors import SettingsError

VARIABLE_NAMES = ("drift_monitors", "drift_as_of", "drift_only", "drift_rebuild", "drift_redact")


@dataclass(frozen=True)
class RunVariables:
    """The run variables. Each monitor's settings are validated later, so that one cannot stop the others."""

    monitors: dict[str, Any]
    selected: list[str]
    rebuilt: list[str]
    redacted: dict[str, list[str]]
    as_of: datetime | None


def parse_variables(variables: Mapping[str, Any]) -> RunVariables:
    """Validate the run variables, or raise SettingsError."""
    monitors = _parse_map(variables, "drift_monitors", "its settings")
    only, as_of = variables.get("drift_only"), variables.get("drift_as_of")
    try:
        moment = parse_timestamp(as_of) if as_of else None
    except ValueError as error:
        raise SettingsError(f"drift_as_of {error}; got {as_of!r}.") from None
    return RunVariables(
        monitors=monitors,
        selected=list(monitors) if only is None else parse_monitor_names("drift_only", only, monitors),
        rebuilt=parse_monitor_names("drift_rebuild", variables.get("drift_rebuild") or [], monitors),
        redacted={
            name: _to_list(columns)
            for name, columns in _parse_map(variables, "drift_redact", "a list of columns").items()
        },
        as_of=moment,
    )


def parse_monitor_names(key: str, value: object, monitors: Mapping[str, Any]) -> list[str]:
    """Return one name or a list of names, or raise SettingsError if one is not a monitor."""
    names = list(dict.fromkeys(_to_list(value)))
    for name in names:
        if name not in monitors:
            raise SettingsError(f"{key} must name a monitor; got {name!r}. {suggest_choice(name, monitors)}")
    return names


def _parse_map(variables: Mapping[str, Any], key: str, description: str) -> dict[str, Any]:
    value = variables.get(key) or {}
    if not isinstance(value, Mapping):
        raise SettingsError(f"{key} must be a map from each monitor's name to {description}; got {value!r}.")
    return {str(name): entry for name, entry in value.items()}


def _to_list(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
