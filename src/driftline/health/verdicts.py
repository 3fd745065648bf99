"""Decides a monitor's health. No other code does."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from driftline.findings.checks import STATUS_REASONS
from driftline.findings.health import Health
from driftline.incidents.records import Incident
from driftline.messages import health as messages


@dataclass(frozen=True)
class HealthVerdict:
    """Columns of drift_latest."""

    health: Health
    health_reason: str
    open_incident_count: int = 0
    worst_severity: str | None = None
    has_verdict: bool = False


def assess_health(incidents: Iterable[Incident], gap: str | None, is_retired: bool = False) -> HealthVerdict:
    """Return a monitor's health. `gap` says why its newest window has no verdict, or is None if it has one.

    A failed monitor has an open incident.
    """
    if is_retired:
        return HealthVerdict(Health.RETIRED, messages.RETIRED)
    ranked = sorted(incidents, key=lambda incident: incident.sort_key)

    def describe_status(status: str) -> str:
        subjects = [(each.kind, each.feature) for each in ranked if each.status == status]
        return messages.describe_incidents(status, subjects)

    if opened := [incident for incident in ranked if incident.status == "open"]:
        reason = " ".join(filter(None, (describe_status("open"), gap)))
        return HealthVerdict(Health.ALERT, reason, len(opened), opened[0].severity, gap is None)
    if gap:
        return HealthVerdict(Health.UNCHECKED, gap)
    if any(incident.status == "accepted" for incident in ranked):
        return HealthVerdict(Health.ACCEPTED, describe_status("accepted"), has_verdict=True)
    return HealthVerdict(Health.OK, messages.NO_INCIDENT, has_verdict=True)


def explain_status(status: str) -> str | None:
    """Return the `gap` of a window of which only its `status` in drift_summary is known."""
    return None if status == "ok" else messages.describe_missing_verdict(STATUS_REASONS.get(status))


def apply_staleness(row: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    """Return a row of drift_latest as it reads at `now`, in UTC. Past `stale_at` it has no verdict."""
    if not row.get("stale_at") or now <= row["stale_at"] or row["health"] == Health.RETIRED:
        return dict(row)
    if row["health"] == Health.ALERT:
        return {**row, "has_verdict": False, "health_reason": f"{row['health_reason']} {messages.STALE}"}
    stale = {
        "health": Health.UNCHECKED.value,
        "health_reason": messages.STALE,
        "has_verdict": False,
        "alert": None,
    }
    return {**row, **stale}
