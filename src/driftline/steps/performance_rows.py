"""The rows of int_drift__performance."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class PerformanceRow:
    """One metric in one window and segment. A row with a `feature` holds that feature's impact."""

    monitor_id: int
    window_id: int
    segment_id: int
    metric: str
    task: str | None = None
    is_task_inferred: bool | None = None
    labelled_rows: int | None = None
    label_coverage: float | None = None
    reference_value: float | None = None
    estimated_value: float | None = None
    estimate_low: float | None = None
    estimate_high: float | None = None
    realized_value: float | None = None
    alert_threshold: float | None = None
    concept_drift_detected: bool | None = None
    is_worse: bool | None = None
    alert: bool | None = None
    note: str | None = None
    evidence: str | None = None
    is_extrapolated: bool | None = None
    worse_since: datetime | None = None
    severity: str | None = None
    # The segment's alert and the window's check, on the row of the headline metric.
    alert_severity: str | None = None
    alert_details: str | None = None
    check_reason: str | None = None
    detectable_effect: float | None = None
    feature: str | None = None
    expected_change: float | None = None
    impact_rank: int | None = None
    is_harmless: bool | None = None
