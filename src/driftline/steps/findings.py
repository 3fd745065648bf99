"""int_drift__findings: gathers every check of each window, with its outcome, and every alert."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.acceptance import apply_acceptance
from driftline.alerts.relationships import KIND, RelationshipFinder
from driftline.alerts.rules import VALUE_KINDS
from driftline.alerts.schema import check_schema
from driftline.alerts.unscored_columns import BucketCounts, check_missing_values
from driftline.alerts.volume import VolumeCalendar
from driftline.alerts.windows import check_window_rows
from driftline.config.durations import to_datetime
from driftline.findings.alerts import Alert, serialize_alert
from driftline.findings.checks import Check, Outcome, decide_outcomes
from driftline.health.coverage import assess_coverage
from driftline.messages.alerts import render_alert
from driftline.messages.checks import render_reason
from driftline.planning.plan import Monitor, Window
from driftline.runtime.arrow_arrays import to_numpy
from driftline.runtime.run import Run
from driftline.runtime.scans import run_scans
from driftline.sql.totals import MISSING_COUNTS
from driftline.statistics.arrays import Floats
from driftline.steps.adversarial import list_adversarial_findings
from driftline.steps.performance import list_performance_findings
from driftline.steps.signals import list_feature_findings
from driftline.steps.stored_alerts import StoredAlerts
from driftline.steps.tables import filter_monitor, open_samples, to_matrix, to_table


@dataclass(frozen=True)
class FindingRow:
    """In one window, a check if it has an `outcome`, and otherwise an alert."""

    monitor_id: int
    window_id: int
    monitor: str
    window_start: datetime
    window_end: datetime
    is_stored: bool
    updates_metrics: bool
    is_latest: bool
    feature: str | None
    check_name: str | None = None
    outcome: str | None = None
    detectable_effect: float | None = None
    reason_code: str | None = None
    reason: str | None = None
    kind: str | None = None
    severity: str | None = None
    message: str | None = None
    segment_column: str | None = None
    segment_value: str | None = None
    recommendation: str | None = None
    accepted_reason: str | None = None
    details: str | None = None
    requires_recovery: bool | None = None


def gather_findings(
    run: Run,
    signals: DuckDBPyRelation,
    segments: DuckDBPyRelation,
    adversarial: DuckDBPyRelation,
    performance: DuckDBPyRelation | None,
    stored_alerts: DuckDBPyRelation,
    reference_sample: DuckDBPyRelation,
    production_sample: DuckDBPyRelation,
) -> pa.Table:
    """Return the checks and alerts of this run's windows, and record what the newest ones covered."""
    history = StoredAlerts(stored_alerts)
    counted = [monitor for monitor in run.due_monitors if monitor.unscored_columns]
    missing_counts = run_scans(run, MISSING_COUNTS, counted) if counted else None

    def list_findings(monitor: Monitor) -> Iterator[tuple[Window, Alert | Check]]:
        calendar = VolumeCalendar(monitor, partial(_read_seconds, monitor, reference_sample))
        for window in monitor.windows:
            yield from ((window, each) for each in check_window_rows(monitor, window, calendar))
            for status in monitor.column_statuses:
                yield from ((window, each) for each in check_schema(status, window))
        yield from _check_unscored_columns(monitor, missing_counts, history)
        yield from list_feature_findings(monitor, signals, segments)
        yield from list_performance_findings(monitor, performance)
        yield from list_adversarial_findings(monitor, adversarial)

    def gather_monitor(monitor: Monitor) -> Iterator[FindingRow]:
        alerts: defaultdict[int, list[Alert]] = defaultdict(list)
        checks: defaultdict[int, list[Check]] = defaultdict(list)

        def add_finding(window: Window, finding: Alert | Check) -> None:
            if isinstance(finding, Alert):
                alerts[window.end].append(apply_acceptance(monitor, window, finding))
            else:
                checks[window.end].append(finding)

        for window, finding in list_findings(monitor):
            add_finding(window, finding)
        relationships = RelationshipFinder(
            open_samples(monitor, reference_sample, production_sample), history.track_kind(monitor, KIND)
        )
        for window in monitor.windows:
            names = {alert.feature for alert in alerts[window.end] if alert.kind in VALUE_KINDS}
            for finding in relationships.check_window(window, names):
                add_finding(window, finding)
        outcomes = {each.end: decide_outcomes(checks[each.end], alerts[each.end]) for each in monitor.windows}
        run.coverages[monitor.name] = assess_coverage(monitor, outcomes)
        for window in monitor.windows:
            yield from _list_rows(monitor, window, outcomes[window.end], dict.fromkeys(alerts[window.end]))

    return to_table(FindingRow, run.collect_rows(run.due_monitors, gather_monitor))


def _list_rows(
    monitor: Monitor, window: Window, outcomes: dict[Check, Outcome], alerts: Iterable[Alert]
) -> Iterator[FindingRow]:
    create_row = partial(
        FindingRow,
        monitor.monitor_id,
        window.window_id,
        monitor.name,
        to_datetime(window.start),
        to_datetime(window.end),
        window.is_stored,
        window.end in monitor.relabelled_ends,
        window.is_latest,
    )
    for check, outcome in outcomes.items():
        reason = check.reason and render_reason(check.reason)
        yield create_row(check.feature, check.name, outcome, check.detectable_effect, check.reason, reason)
    for alert in alerts:
        text = render_alert(alert)
        yield create_row(
            alert.feature,
            kind=alert.kind,
            severity=alert.severity,
            message=text.message,
            segment_column=alert.segment_column,
            segment_value=alert.segment_value,
            recommendation=text.recommendation,
            accepted_reason=alert.accepted_reason,
            details=serialize_alert(alert),
            requires_recovery=alert.requires_recovery,
        )


def _read_seconds(monitor: Monitor, sample: DuckDBPyRelation) -> Floats:
    seconds: Floats = to_numpy(filter_monitor(sample, monitor).select("seconds").to_arrow_table()[0])
    return seconds


def _check_unscored_columns(
    monitor: Monitor, missing_counts: DuckDBPyRelation | None, history: StoredAlerts
) -> Iterator[tuple[Window, Alert | Check]]:
    if not (columns := monitor.unscored_columns) or missing_counts is None:
        return
    rows = filter_monitor(missing_counts, monitor).order("bucket nulls last")
    table = rows.select("is_production, cast(bucket as double), row_count, missing_counts").to_arrow_table()
    is_production, buckets, row_counts = (to_numpy(column) for column in table.columns[:3])
    for column, counts in zip(columns, to_matrix(table["missing_counts"], len(columns)).T, strict=True):
        both_sides = BucketCounts(buckets, row_counts, counts)
        sides = both_sides.select(~is_production), both_sides.select(is_production)
        yield from check_missing_values(
            monitor, column.name, *sides, history.track_column(monitor, column.name)
        )
