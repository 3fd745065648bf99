"""Answers "is the model worse?" from metrics and incidents. An estimate never overrules labels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from driftline.findings.alerts import parse_alert
from driftline.findings.health import ModelStatus, ModelVerdict
from driftline.findings.performance import Degradation, Evidence, InvalidProbabilities
from driftline.incidents.records import KIND_FAMILIES
from driftline.messages import performance as messages
from driftline.statistics.metrics import METRICS_BY_NAME

# An estimate assumes that the features' values are true, which an alert of any other kind puts in doubt.
DISTRIBUTION_KINDS = ("drift", "adversarial", "relationship", "new_column")


@dataclass(frozen=True)
class MetricRow:
    """Columns of drift_performance. The last two are NULL in rows of release 0.2.0 or earlier."""

    window_end: datetime
    metric: str
    reference_value: float | None
    estimated_value: float | None
    realized_value: float | None
    is_provisional: bool | None
    is_worse: bool | None
    alert: bool | None
    evidence: Evidence | None = None
    is_extrapolated: bool | None = None

    @property
    def has_labelled_verdict(self) -> bool:
        """Whether `is_worse` follows from labels."""
        if self.evidence:
            return self.evidence != "estimated"
        return self.is_worse is not None and self.realized_value is not None and not self.is_provisional


@dataclass(frozen=True)
class IncidentRow:
    """Columns of drift_incidents."""

    kind: str
    feature: str | None
    segment_column: str | None
    first_window_end: datetime | None
    last_window_end: datetime | None
    resolved_at: datetime | None
    resolution: str | None
    message: str
    details: str | None

    def is_active(self, window_end: datetime | None) -> bool:
        """Return whether it was open or accepted in a window, or with None whether it is now."""
        if window_end is None:
            return self.resolved_at is None
        if self.first_window_end is None or self.resolution in ("merged", "recomputed"):
            return False
        return self.first_window_end <= window_end < (self.resolved_at or datetime.max)


def decide_model_status(
    metrics: Iterable[MetricRow], incidents: Iterable[IncidentRow], window_end: datetime | None = None
) -> ModelVerdict:
    """Return one monitor's verdict as of `window_end`, or by default as of now. Rows may be in any order."""
    windows = _group_windows(metrics, window_end)
    active = [each for each in incidents if each.is_active(window_end)]
    labelled = next((rows for rows in windows if any(map(_is_decisive, rows))), None)
    for incident in active:
        if verdict := _read_incident(incident, labelled, window_end):
            return verdict
    if labelled and (worse := [row for row in labelled if row.alert and row.has_labelled_verdict]):
        return _describe_row(ModelStatus.WORSE, worse[0])
    if not windows:
        return ModelVerdict(ModelStatus.UNKNOWN, messages.NO_METRICS_REASON)
    if labelled is windows[0]:
        return _describe_row(ModelStatus.NOT_WORSE, next(filter(_is_decisive, labelled)))
    return _decide_without_labels(windows, labelled, active)


def _group_windows(metrics: Iterable[MetricRow], window_end: datetime | None) -> list[list[MetricRow]]:
    """Return each window's rows with the headline metric first, and the newest window first."""
    names, windows = list(METRICS_BY_NAME), defaultdict(list)
    known = (row for row in metrics if row.metric in names and row.window_end <= (window_end or datetime.max))
    for row in sorted(known, key=lambda row: names.index(row.metric)):
        windows[row.window_end].append(row)
    return [windows[end] for end in sorted(windows, reverse=True)]


def _is_decisive(row: MetricRow) -> bool:
    return row.has_labelled_verdict and bool(row.alert or METRICS_BY_NAME[row.metric].alerts)


def _read_incident(
    incident: IncidentRow, labelled: list[MetricRow] | None, window_end: datetime | None
) -> ModelVerdict | None:
    """Return the verdict of an incident on the model, if labels raised it."""
    if KIND_FAMILIES.get(incident.kind) != "model" or incident.last_window_end is None:
        return None
    end = min(incident.last_window_end, window_end or datetime.max)
    if end < incident.last_window_end and not incident.segment_column:
        # Its message is about a later window.
        return None
    details = incident.details and parse_alert(incident.details).details
    if isinstance(details, InvalidProbabilities):
        return None
    if isinstance(details, Degradation):
        has_labels = details.evidence != "estimated"
    else:
        has_labels = labelled is not None and labelled[0].window_end >= end
    return ModelVerdict(ModelStatus.WORSE, incident.message, end) if has_labels else None


def _decide_without_labels(
    windows: list[list[MetricRow]], labelled: list[MetricRow] | None, incidents: list[IncidentRow]
) -> ModelVerdict:
    """The newest window has no verdict from labels, and `labelled` is the last that has: it is not worse."""
    headline, end = windows[0][0], windows[0][0].window_end
    if headline.is_extrapolated:
        return ModelVerdict(ModelStatus.UNKNOWN, messages.EXTRAPOLATED_REASON, end)
    # An estimate's alert stays open until a later window passes on labels.
    unconfirmed = windows[: windows.index(labelled)] if labelled else windows
    if worse := next((row for rows in unconfirmed for row in rows if row.alert), None):
        return _describe_row(ModelStatus.PROBABLY_WORSE, worse)
    for incident in incidents:
        is_fault = incident.kind not in DISTRIBUTION_KINDS and (incident.feature or _is_invalid(incident))
        began = incident.first_window_end
        if is_fault and began and not (labelled and labelled[0].window_end >= began):
            subject = incident.feature or "the model's probabilities"
            return ModelVerdict(ModelStatus.UNKNOWN, messages.DATA_FAULT_REASON.format(subject=subject), end)
    # Rows of release 0.2.0 or earlier do not say whether their estimate is an extrapolation.
    if headline.estimated_value is not None and headline.is_extrapolated is not None:
        return _describe_row(ModelStatus.PROBABLY_NOT_WORSE, headline)
    if labelled and any(rows[0].is_provisional is False for rows in unconfirmed):
        return ModelVerdict(ModelStatus.UNKNOWN, messages.OVERDUE_LABELS_REASON, end)
    if labelled:
        return _describe_row(ModelStatus.NOT_WORSE, next(filter(_is_decisive, labelled)))
    has_labels = headline.realized_value is not None and headline.reference_value is None
    reason = messages.NO_THRESHOLD_REASON if has_labels else messages.NO_ESTIMATE_REASON
    return ModelVerdict(ModelStatus.UNKNOWN, reason, end)


def _is_invalid(incident: IncidentRow) -> bool:
    return bool(incident.details and isinstance(parse_alert(incident.details).details, InvalidProbabilities))


def _describe_row(status: ModelStatus, row: MetricRow) -> ModelVerdict:
    evidence: Evidence = "realized" if row.has_labelled_verdict else "estimated"
    value = row.realized_value if row.has_labelled_verdict else row.estimated_value
    reason = messages.NO_ESTIMATE_REASON
    if value is not None:
        reason = messages.render_comparison(row.metric, evidence, value, row.reference_value)
    return ModelVerdict(status, reason, row.window_end)
