"""The names of monitors in the report tables."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from driftline.engines.dialects import Dialect
from driftline.messages.alerts import NO_VERSION


def name_version(monitor_name: str, version: str | None) -> str:
    """Return the name of the monitor of one version."""
    return f"{monitor_name}/{NO_VERSION if version is None else version}"


def find_configured_name(name: str, configured_names: Collection[str]) -> str | None:
    """Return the configured monitor that `name` is, or is a version of."""
    owners = (each for each in configured_names if name == each or name.startswith(name_version(each, "")))
    return max(owners, key=len, default=None)


def render_is_own(dialect: Dialect, column: str, monitor_name: str, configured_names: Iterable[str]) -> str:
    """Return the condition that `column` names a monitor or one of its versions."""
    prefix, quote = name_version(monitor_name, ""), dialect.quote_literal
    others = "".join(
        f" and {column} <> {quote(name)}" for name in configured_names if name.startswith(prefix)
    )
    return (
        f"({column} = {quote(monitor_name)} or substr({column}, 1, {len(prefix)}) = {quote(prefix)}{others})"
    )


def render_is_any_own(dialect: Dialect, names: Iterable[str], configured_names: Collection[str]) -> str:
    """Return the condition that a row belongs to one of the monitors in `names`, or to a version of one."""
    conditions = (render_is_own(dialect, "monitor", name, configured_names) for name in dict.fromkeys(names))
    return " or ".join(conditions) or "false"


def render_is_window(dialect: Dialect, ends: Mapping[str, Collection[datetime]]) -> str:
    """Return the condition that a row is in one of some windows, whose ends are given by monitor."""
    conditions = (
        f"(monitor = {dialect.quote_literal(name)} and {dialect.render_is_in('window_end', sorted(each))})"
        for name, each in ends.items()
        if each
    )
    return " or ".join(conditions) or "false"
