"""Matches the spellings of one model version, such as 1 and 1.0, across column types."""

import re
from decimal import Decimal

WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)(?:\.0+)?")
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")


def get_version_key(spelling: str, is_number: bool) -> str:
    """Return the text that all spellings of a version share.

    1 and 1.0 are always one version. 1.1 and 1.10 are one only if `is_number`, that is, if the column that
    holds the version, or the one that it is matched with, has a numeric type.
    """
    if is_number and NUMBER.fullmatch(spelling):
        spelling = f"{Decimal(spelling):f}"
        return spelling.rstrip("0").removesuffix(".") if "." in spelling else spelling
    return match[1] if (match := WHOLE_NUMBER.fullmatch(spelling)) else spelling
