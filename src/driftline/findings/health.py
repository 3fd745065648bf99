"""The verdicts in drift_latest."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Health(StrEnum):
    """The values of drift_latest.health. The first that applies decides."""

    RETIRED = "retired"
    ALERT = "alert"
    UNCHECKED = "unchecked"
    ACCEPTED = "accepted"
    OK = "ok"


class ModelStatus(StrEnum):
    """The values of drift_latest.model_status. Only labels give WORSE and NOT_WORSE."""

    WORSE = "worse"
    NOT_WORSE = "not_worse"
    PROBABLY_WORSE = "probably_worse"
    PROBABLY_NOT_WORSE = "probably_not_worse"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class ModelVerdict:
    """The answer to "is the model worse?", its evidence in words, and the window of that evidence."""

    status: ModelStatus
    reason: str
    window_end: datetime | None = None
