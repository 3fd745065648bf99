"""int_drift__signals: applies the alert rules to every feature, segment and window."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.comparison import Comparison, FeatureSeries, Score
from driftline.alerts.descriptions import ChangeDescriber, Label, are_numbers_masked
from driftline.alerts.features import Verdict, evaluate_feature, list_check_names
from driftline.alerts.rolling import MissingCounts, apply_rolling_baseline
from driftline.alerts.samples import MonitorSamples
from driftline.alerts.shared_causes import FeatureAlert, link_alerts
from driftline.alerts.tracker import AlertTracker
from driftline.findings.alerts import Alert, parse_alert, serialize_alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.planning.plan import WHOLE_TABLE, Feature, Monitor, Window
from driftline.runtime.arrow_arrays import to_numpy
from driftline.runtime.run import Run
from driftline.statistics.cells import AlignedCells
from driftline.statistics.moments import Moments, compute_moments
from driftline.steps.cell_tables import CellReader
from driftline.steps.content import ContentTestRow
from driftline.steps.stored_alerts import StoredAlerts
from driftline.steps.tables import filter_monitor, open_samples, read_rows, read_segment_labels, to_table


@dataclass(frozen=True)
class SignalRow:
    """A comparison's verdict with one of its alerts. Row 0 always exists, and has the main alert if any."""

    monitor_id: int
    feature_id: int
    segment_id: int
    window_id: int
    alert_index: int
    kind: str | None
    severity: str | None
    details: str | None
    accepted_reason: str | None
    requires_recovery: bool | None
    # Each check's detectable effect and reason.
    missing_values_effect: float | None
    missing_values_reason: str | None
    values_effect: float | None
    values_reason: str | None
    drift_effect: float | None
    drift_reason: str | None
    # Whether the rolling baseline has taken in a change that was still open.
    is_new_level: bool
    status: str
    alert_score: float | None
    alert_threshold: float | None
    similar_window_start: datetime | None
    note: str | None
    reference_mean: float | None
    reference_std: float | None
    reference_median: float | None
    production_mean: float | None
    production_std: float | None
    production_median: float | None

    def get_alert(self) -> Alert | None:
        """Return the row's alert, without its segment."""
        if not self.details:
            return None
        alert = parse_alert(self.details, self.severity)
        return replace(
            alert, accepted_reason=self.accepted_reason, requires_recovery=bool(self.requires_recovery)
        )

    def list_checks(self, feature: Feature) -> Iterator[Check]:
        """Yield the checks of a row on the whole table."""
        for name in list_check_names(feature):
            effect, reason = getattr(self, f"{name}_effect"), getattr(self, f"{name}_reason")
            yield Check(name, feature.name, effect, Reason(reason) if reason else None)


@dataclass
class Result:
    """The verdict on one score."""

    feature: Feature
    score: Score
    tracker: AlertTracker
    verdict: Verdict
    moments: tuple[Moments, Moments]


def evaluate_signals(
    run: Run,
    scores: DuckDBPyRelation,
    reference_cells: DuckDBPyRelation,
    production_cells: DuckDBPyRelation,
    shown_categories: DuckDBPyRelation,
    reference_sample: DuckDBPyRelation,
    production_sample: DuckDBPyRelation,
    content_tests: DuckDBPyRelation,
    segments: DuckDBPyRelation,
    stored_alerts: DuckDBPyRelation,
) -> pa.Table:
    """Return the verdict on each score."""
    by_feature: defaultdict[int, defaultdict[int, list[Score]]] = defaultdict(lambda: defaultdict(list))
    # The whole table comes before its segments, and each window before the next.
    for score in read_rows(Score, scores.order("segment_id, window_id")):
        by_feature[score.feature_id][score.segment_id].append(score)
    reader, history = CellReader(reference_cells, production_cells), StoredAlerts(stored_alerts)
    content = {(row.feature_id, row.window_id): row for row in read_rows(ContentTestRow, content_tests)}

    def evaluate_monitor(monitor: Monitor) -> Iterator[SignalRow]:
        samples = open_samples(monitor, reference_sample, production_sample)
        windows = {window.window_id: window for window in monitor.windows}
        labels, results = read_segment_labels(segments, monitor), list[Result]()
        for feature in run.progress.track_items(monitor.features, f"{monitor.name}: checking feature"):
            cells, by_segment = reader.read_cells(monitor, feature), by_feature[feature.feature_id]
            first_bucket = monitor.first_value_buckets.get(feature.column.index)
            tracker = whole_tracker = history.track_column(monitor, feature.name, None, first_bucket)
            missing = _read_missing_counts(production_cells, feature) if monitor.is_rolling else None
            read_labels = partial(_read_labels, feature, shown_categories, reference_cells, production_cells)
            describer = ChangeDescriber(feature, cache(read_labels))
            for segment_id, segment_scores in by_segment.items():
                test_count = len(monitor.features) * (1 if segment_id == WHOLE_TABLE else len(by_segment))
                if segment_id != WHOLE_TABLE:
                    tracker = history.track_column(monitor, feature.name, labels[segment_id], first_bucket)
                    tracker.include_alerts(whole_tracker)
                series = FeatureSeries(samples, describer, segment_id, tracker)
                for score in segment_scores:
                    window = windows[score.window_id]
                    comparison = Comparison(series, score, window, cells.get(segment_id))
                    if missing and (buckets := tracker.select_baseline(window)) is not None:
                        comparison = apply_rolling_baseline(comparison, buckets, missing(segment_id))
                    verdict = evaluate_feature(comparison, test_count)
                    tracker.record_alerts(window, verdict.alerts)
                    if test := content.get((feature.feature_id, window.window_id)):
                        verdict = test.amend_verdict(verdict, monitor, window, feature.name)
                    whole_cells = cells.get(WHOLE_TABLE) if segment_id == WHOLE_TABLE else None
                    moments = _compute_moments(feature, whole_cells, window)
                    results.append(Result(feature, score, tracker, verdict, moments))
        _link_results(samples, results)
        for result in results:
            yield from _list_rows(
                monitor, result, result.tracker.is_new_level(windows[result.score.window_id])
            )

    return to_table(SignalRow, run.collect_rows(run.due_monitors, evaluate_monitor))


def _link_results(samples: MonitorSamples, results: list[Result]) -> None:
    """Add `related_features` to each feature's main alert, window by window."""
    by_window = defaultdict(list)
    for each in results:
        is_alerting = each.verdict.alerts and each.verdict.alerts[0].severity != "info"
        if is_alerting and each.score.segment_id == WHOLE_TABLE and not each.feature.type.content:
            by_window[each.score.window_id].append(each)
    for window in samples.monitor.windows if samples.monitor.schedule.has_time else ():
        if len(alerting := by_window[window.window_id]) > 1:
            alerts = [FeatureAlert(each.feature, each.verdict.alerts[0], each.tracker) for each in alerting]
            for result, alert in zip(alerting, link_alerts(samples, window, alerts), strict=True):
                result.verdict.alerts[0] = alert
                if window.is_stored:
                    result.tracker.alerts[window.end] = result.verdict.alerts


def list_feature_findings(
    monitor: Monitor, signals: DuckDBPyRelation, segments: DuckDBPyRelation
) -> Iterator[tuple[Window, Alert | Check]]:
    """Yield the checks of each feature and window, and the alerts of the feature and of its segments."""
    features = {feature.feature_id: feature for feature in monitor.features}
    windows = {window.window_id: window for window in monitor.windows}
    selected = f"segment_id = {WHOLE_TABLE} or kind is not null or is_new_level"
    rows = read_rows(SignalRow, filter_monitor(signals, monitor).filter(selected).order("feature_id"))
    labels = read_segment_labels(segments, monitor) if monitor.settings.segments else {}
    if labels:
        small = filter_monitor(signals, monitor).filter(
            f"segment_id <> {WHOLE_TABLE} and status = 'too_few_rows'"
        )
        for (window_id,) in small.select("window_id").distinct().fetchall():
            yield windows[window_id], Check(CheckName.SEGMENTS, reason=Reason.SMALL_SEGMENTS)
    new_levels = {(row.feature_id, row.window_id) for row in rows if row.is_new_level}
    whole_reasons = defaultdict(list)
    for row in rows:
        if row.segment_id == WHOLE_TABLE and row.kind:
            whole_reasons[row.feature_id, row.window_id].append(row.accepted_reason)
    for row in rows:
        window, key, alert = windows[row.window_id], (row.feature_id, row.window_id), row.get_alert()
        if row.segment_id == WHOLE_TABLE:
            for check in row.list_checks(features[row.feature_id]) if row.alert_index == 0 else ():
                yield window, check.mark_new_level() if key in new_levels else check
            yield from [(window, alert)] if alert else []
        elif alert:
            (column, value), reasons = labels[row.segment_id], whole_reasons[key]
            # Where the whole feature alerts, only drift_segments lists its segments.
            if not alert.feature or not reasons or (all(reasons) and not row.accepted_reason):
                yield window, replace(alert, segment_column=column, segment_value=value)


def _read_missing_counts(cells: DuckDBPyRelation, feature: Feature) -> Callable[[int], MissingCounts]:
    """Return a function from a segment's id to its counts."""
    rows = cells.filter(f"feature_id = {feature.feature_id} and cell is null")
    segment_ids, *columns = (
        to_numpy(column)
        for column in rows.select("segment_id, bucket, row_count, category is not null").to_arrow_table()
    )
    return cache(lambda segment_id: MissingCounts(*(column[segment_ids == segment_id] for column in columns)))


def _read_labels(
    feature: Feature, shown_categories: DuckDBPyRelation, *tables: DuckDBPyRelation
) -> dict[int, Label]:
    """Return the categories that the privacy rule may show, by cell."""
    is_own = f"feature_id = {feature.feature_id} and cell is not null"
    min_row_counts = dict(shown_categories.filter(is_own).select("cell, min_row_count").fetchall())
    return {
        cell: Label(text, min_row_counts.get(cell, 0))
        for table in tables
        for cell, text in table.filter(is_own).select("cell, category").distinct().fetchall()
        if text is not None and (feature.is_shown or cell in min_row_counts)
    }


def _compute_moments(feature: Feature, cells: AlignedCells | None, window: Window) -> tuple[Moments, Moments]:
    if not cells or not feature.type.is_ordered or feature.is_masked or feature.type.content:
        return Moments(), Moments()
    if window.baseline is not None:
        cells = cells.with_rolling_baseline(np.array(window.baseline, int))
    if are_numbers_masked(feature, cells, window.first_bucket, window.window_id):
        return cells.reference_moments, Moments()
    counts, midpoints = cells.locate_production(window.first_bucket, window.window_id)
    return cells.reference_moments, compute_moments(midpoints, counts * cells.is_finite)


def _list_rows(monitor: Monitor, result: Result, is_new_level: bool) -> Iterator[SignalRow]:
    score, verdict, moments = result.score, result.verdict, result.moments
    alerts = [
        (each.kind, each.severity, serialize_alert(each), each.accepted_reason, each.requires_recovery)
        for each in verdict.alerts
    ]
    (reference, production), drift = moments, verdict.drift
    checks = {check.name: (check.detectable_effect, check.reason) for check in verdict.checks}
    unchecked = None, verdict.unchecked_reason
    for index, alert in enumerate(alerts or [(None, None, None, None, None)]):
        yield SignalRow(
            monitor.monitor_id,
            score.feature_id,
            score.segment_id,
            score.window_id,
            index,
            *alert,
            *checks.get(CheckName.MISSING_VALUES, unchecked),
            *checks.get(CheckName.VALUES, unchecked),
            *checks.get(CheckName.DRIFT, unchecked),
            is_new_level,
            score.status,
            drift.alert_score,
            drift.alert_threshold,
            drift.similar_window_start,
            verdict.note,
            *reference,
            *production,
        )
