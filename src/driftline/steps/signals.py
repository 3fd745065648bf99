"""int_drift__signals: applies the alert rules to every feature, segment and window."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.comparison import FeatureComparison, Score
from driftline.alerts.descriptions import ChangeDescriber
from driftline.alerts.features import Verdict, evaluate_feature
from driftline.alerts.rolling import MissingCounts, RollingComparison
from driftline.alerts.samples import WHOLE_TABLE
from driftline.planning.plan import Feature, Monitor, Window
from driftline.runtime.run import Run
from driftline.statistics.cells import AlignedCells
from driftline.statistics.moments import Moments, compute_moments
from driftline.steps.arrow_arrays import to_numpy
from driftline.steps.cell_tables import CellReader
from driftline.steps.content import ContentTestRow
from driftline.steps.stored_alerts import StoredAlerts
from driftline.steps.tables import open_samples, read_rows, read_segment_labels, to_table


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
    finding: str | None
    recommendation: str | None
    accepted_reason: str | None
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


def evaluate_signals(
    run: Run,
    scores: DuckDBPyRelation,
    reference_cells: DuckDBPyRelation,
    production_cells: DuckDBPyRelation,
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
    reader = CellReader(reference_cells, production_cells)
    content = {(row.feature_id, row.window_id): row for row in read_rows(ContentTestRow, content_tests)}

    def evaluate_monitor(monitor: Monitor) -> Iterator[SignalRow]:
        samples = open_samples(monitor, reference_sample, production_sample)
        windows = {window.window_id: window for window in monitor.windows}
        history, labels = StoredAlerts(monitor, stored_alerts), read_segment_labels(segments, monitor)
        for feature in run.progress.track_items(monitor.features, f"{monitor.name}: checking feature"):
            cells = reader.read_cells(monitor, feature)
            by_segment, whole_tracker = by_feature[feature.feature_id], history.track_column(feature.name)
            missing = _read_missing_counts(production_cells, feature) if monitor.is_rolling else None
            describer = ChangeDescriber(
                feature, cache(partial(_read_labels, feature, reference_cells, production_cells))
            )
            for segment_id, segment_scores in by_segment.items():
                test_count = len(monitor.features) * (1 if segment_id == WHOLE_TABLE else len(by_segment))
                arguments = (samples, describer, segment_id, cells.get(segment_id))
                comparison, tracker = FeatureComparison(*arguments), whole_tracker
                if segment_id != WHOLE_TABLE:
                    tracker = history.track_column(feature.name, labels[segment_id])
                    tracker.include_alerts(whole_tracker)
                for score in segment_scores:
                    window = windows[score.window_id]
                    if missing and (buckets := tracker.select_baseline(window)) is not None:
                        comparison = RollingComparison(*arguments, buckets, missing(segment_id))
                    verdict = evaluate_feature(comparison, score, window, tracker, test_count)
                    tracker.record_kinds(window, (alert.kind for alert in verdict.alerts))
                    if test := content.get((feature.feature_id, window.window_id)):
                        verdict = test.amend_verdict(verdict, monitor, window, feature.name)
                    whole_cells = cells.get(WHOLE_TABLE) if segment_id == WHOLE_TABLE else None
                    yield from _list_rows(
                        monitor, score, verdict, _compute_moments(feature, whole_cells, window)
                    )

    return to_table(SignalRow, run.collect_rows(run.due_monitors, evaluate_monitor))


def _read_missing_counts(cells: DuckDBPyRelation, feature: Feature) -> Callable[[int], MissingCounts]:
    """Return a function from a segment's id to its counts."""
    rows = cells.filter(f"feature_id = {feature.feature_id} and cell is null")
    segment_ids, *columns = (
        to_numpy(column)
        for column in rows.select("segment_id, bucket, row_count, category is not null").to_arrow_table()
    )
    return cache(lambda segment_id: MissingCounts(*(column[segment_ids == segment_id] for column in columns)))


def _read_labels(feature: Feature, *tables: DuckDBPyRelation) -> dict[int, str]:
    """Return the categories that the privacy rule shows, by cell."""
    condition = f"feature_id = {feature.feature_id} and category is not null and cell is not null"
    return dict(
        row
        for table in tables
        for row in table.filter(condition).select("cell, category").distinct().fetchall()
    )


def _compute_moments(feature: Feature, cells: AlignedCells | None, window: Window) -> tuple[Moments, Moments]:
    if not cells or not feature.type.is_ordered or feature.is_masked or feature.type.content:
        return Moments(), Moments()
    if window.baseline is not None:
        cells = cells.with_rolling_baseline(np.array(window.baseline, int))
    counts, midpoints = cells.locate_production(window.first_bucket, window.window_id)
    return cells.reference_moments, compute_moments(midpoints, counts * cells.is_finite)


def _list_rows(
    monitor: Monitor, score: Score, verdict: Verdict, moments: tuple[Moments, Moments]
) -> Iterator[SignalRow]:
    alerts = [
        (each.kind, each.severity, each.finding, each.recommendation, each.accepted_reason)
        for each in verdict.alerts
    ]
    (reference, production), drift = moments, verdict.drift
    for index, alert in enumerate(alerts or [(None, None, None, None, None)]):
        yield SignalRow(
            monitor.monitor_id,
            score.feature_id,
            score.segment_id,
            score.window_id,
            index,
            *alert,
            drift.alert_score,
            drift.alert_threshold,
            drift.similar_window_start,
            verdict.note,
            reference.mean,
            reference.std,
            reference.median,
            production.mean,
            production.std,
            production.median,
        )
