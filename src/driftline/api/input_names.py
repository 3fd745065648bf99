"""Names the two sides of a comparison for its report."""

import os
import re
from collections.abc import Mapping
from typing import Any


def describe_inputs(reference: object, production: object, settings: Mapping[str, Any]) -> dict[str, str]:
    """Return a description of each side, under the keys `reference` and `production`."""
    names = {
        "reference": _get_path(reference) or "the reference",
        "production": _get_path(production) or "production",
    }
    if isinstance(settings["reference"], Mapping):
        names["reference"] = f"the {settings['reference']['previous']} before each window"
    # The filter itself may hold values that the privacy rule masks.
    return {
        side: f"{name} (filtered)" if settings.get(f"{side}_where") else name for side, name in names.items()
    }


def _get_path(data: object) -> str | None:
    if not isinstance(data, str | os.PathLike):
        return None
    path: str = os.fspath(data)
    if "://" not in path:
        return path
    # The user information and the query of a URL may hold credentials.
    return re.sub(r"(?<=://)[^/]*@", "", re.split(r"[?#]", path)[0])
