"""An alert, and its JSON form in the `details` column."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Literal, Self

from pydantic import TypeAdapter
from pydantic_core import to_json

type Severity = Literal["critical", "warning", "info"]

SEVERITY_RANKS = {"info": 0, "warning": 1, "critical": 2}
DETAILS_TYPES: dict[str, type[Details]] = {}
LOCATION_FIELDS = ("kind", "feature", "segment_column", "segment_value")
# These are stored only if they are set.
INCIDENT_FIELDS = ("related_features", "is_marginal")


@dataclass(frozen=True)
class Details:
    """The facts of an alert. The name and the fields of a subclass are part of the storage format."""

    def __init_subclass__(cls) -> None:
        DETAILS_TYPES[cls.__name__] = cls

    @property
    def effect_size(self) -> float | None:
        """The size of the change, in the unit of its check's `detectable_effect`."""
        return None

    def mask_values(self) -> Self:
        """Return these details without any value of the alert's feature."""
        return self


@dataclass(frozen=True)
class Alert:
    """One finding in one window. `feature` is None if it concerns the whole window."""

    kind: str
    severity: Severity
    details: Details
    feature: str | None = None
    segment_column: str | None = None
    segment_value: str | None = None
    # The reason under `accepted`, which makes the severity `info`.
    accepted_reason: str | None = None
    # Whether a rolling baseline excludes the window however long the fault lasts.
    requires_recovery: bool = False
    # The other features whose alerts have the same cause.
    related_features: tuple[str, ...] = ()
    # Whether the effect is so near its threshold that it may come and go.
    is_marginal: bool = False


def serialize_alert(alert: Alert) -> str:
    """Return the JSON from which the alert's message is rendered. A number that is not finite is null."""
    location = {name: getattr(alert, name) for name in LOCATION_FIELDS}
    location |= {name: getattr(alert, name) for name in INCIDENT_FIELDS if getattr(alert, name)}
    facts = {"type": type(alert.details).__name__} | location | asdict(alert.details)
    return to_json(facts, inf_nan_mode="null").decode()


def parse_alert(text: str, severity: Any = "warning") -> Alert:
    """Return the alert that `serialize_alert` wrote as `text`."""
    facts = json.loads(text)
    details = _get_adapter(facts["type"]).validate_python(facts)
    return Alert(
        severity=severity,
        details=details,
        related_features=tuple(facts.get("related_features", ())),
        is_marginal=facts.get("is_marginal", False),
        **{name: facts[name] for name in LOCATION_FIELDS},
    )


@cache
def _get_adapter(type_name: str) -> TypeAdapter[Details]:
    return TypeAdapter(DETAILS_TYPES[type_name])
