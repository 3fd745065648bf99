"""Parses the ref() and source() calls in monitors' settings. dbt passes them as plain text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from driftline.config.variables import RunVariables

SIDES = ("reference", "production")
CALL = re.compile(r"(?:\{\{)?\s*(ref|source)\s*\((.*)\)\s*(?:\}\})?")
VERSION_ARGUMENT = re.compile(r""",\s*v(?:ersion)?\s*=\s*['"]?([\w.]+)['"]?""")
ARGUMENT_COUNTS = {"ref": (1, 2), "source": (2,)}


@dataclass(frozen=True)
class RelationCall:
    """A call for Jinja to make. `expression` is its text in the settings."""

    expression: str
    function: str
    arguments: tuple[str, ...]
    keywords: Mapping[str, str]


def parse_relation_call(expression: object) -> RelationCall | None:
    """Return the call that `expression` spells, if it is a valid ref() or source()."""
    if not isinstance(expression, str) or not (call := CALL.fullmatch(expression.strip())):
        return None
    version = VERSION_ARGUMENT.search(call[2])
    arguments = tuple(re.findall(r"""['"]([^'"]+)['"]""", VERSION_ARGUMENT.sub("", call[2])))
    if len(arguments) not in ARGUMENT_COUNTS[call[1]]:
        return None
    return RelationCall(expression, call[1], arguments, {"v": version[1]} if version else {})


def list_relation_calls(variables: RunVariables) -> list[RelationCall]:
    """Return the distinct calls of the selected monitors, which become the package's dependencies."""
    settings = (variables.monitors[name] for name in variables.selected)
    calls = (
        parse_relation_call(each.get(side))
        for each in settings
        if isinstance(each, Mapping)
        for side in SIDES
    )
    return list({call.expression: call for call in calls if call}.values())
