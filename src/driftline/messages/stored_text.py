"""Reads the messages that earlier releases stored without details. Nothing else parses a sentence."""

import re

# Where the advice begins in a message that was stored before alerts had the column `recommendation`.
ADVICE_START = re.compile(r"(?<=\.) (?=(?:Add|Check|Look|Restore|See) )")


def split_message(message: str, recommendation: str | None) -> tuple[str, str | None]:
    """Return the finding and the recommendation of a stored message."""
    if recommendation:
        return message.removesuffix(recommendation).rstrip(), recommendation
    finding, *advice = ADVICE_START.split(message, maxsplit=1)
    return finding, advice[0] if advice else None


def replace_segment_value(message: str, value: str, replacement: str) -> str:
    """Return a message with `replacement` as the value of its segment, which may be a version."""
    for template in (" is {}, ", "Version {} has "):
        message = message.replace(template.format(value), template.format(replacement))
    return message


def remove_table_references(message: str) -> str:
    """Return a message without its pointers to report tables, for a reader who has none."""
    message = re.sub(r" See which [\w ]+ in drift_(distributions|drivers)\.", "", message)
    return message.replace("See which in drift_distributions, and check", "Check").replace(
        " in drift_distributions;", ";"
    )
