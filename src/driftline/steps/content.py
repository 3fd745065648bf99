"""int_drift__content_tests: scores the content of texts and embeddings with a classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from threadpoolctl import threadpool_limits

from driftline.alerts.acceptance import apply_acceptance
from driftline.alerts.drift import DriftVerdict
from driftline.alerts.features import Verdict
from driftline.alerts.rules import DRIFT
from driftline.findings.alerts import parse_alert, serialize_alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.planning.plan import Feature, Monitor, Window
from driftline.planning.sampling import CONTENT_ROWS_PER_BUCKET, REFERENCE_CONTENT_ROWS
from driftline.runtime.arrow_arrays import to_numpy
from driftline.runtime.progress import ProgressLog
from driftline.runtime.run import Run
from driftline.runtime.scans import run_scans
from driftline.sql.samples import CONTENT_SAMPLES
from driftline.statistics.arrays import Ints
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.statistics.processes import map_on_threads
from driftline.steps.stored_alerts import StoredAlerts
from driftline.steps.tables import to_matrix, to_table

if TYPE_CHECKING:
    from driftline.alerts.content import ContentSample


@dataclass(frozen=True)
class ContentTestRow:
    """The content of one feature in one window."""

    feature_id: int
    window_id: int
    effect: float
    p_value: float
    alert_score: float
    alert_threshold: float
    severity: str | None
    details: str | None
    is_new_level: bool

    def amend_verdict(self, verdict: Verdict, monitor: Monitor, window: Window, name: str) -> Verdict:
        """Return the verdict on the feature's missing values, with this test's added."""
        check = Check(CheckName.DRIFT, name, self.alert_threshold)
        if self.alert_threshold >= 1:
            check = Check(CheckName.DRIFT, name, reason=Reason.BASELINE_TOO_VARIABLE)
        verdict = replace(
            verdict,
            drift=DriftVerdict(None, self.alert_score, self.alert_threshold),
            checks=[*verdict.checks, check.mark_new_level() if self.is_new_level else check],
        )
        if not self.details:
            return verdict
        return verdict.add_alerts(
            [apply_acceptance(monitor, window, parse_alert(self.details, self.severity))]
        )


class ContentReader:
    """Reads one feature's sample a window at a time, so that memory does not grow with the windows."""

    def __init__(self, monitor: Monitor, feature: Feature, samples: DuckDBPyRelation) -> None:
        self.monitor, self.content = monitor, str(feature.type.content)
        self.rows = samples.filter(f"feature_id = {feature.feature_id} and {self.content} is not null")
        self.width = 1
        if self.content == "vector":
            # Vectors of another length, zero vectors and NaN have alerts of their own.
            [(width,)] = (
                self.rows.filter("not is_production")
                .aggregate("mode(len(vector) order by len(vector))")
                .fetchall()
            )
            self.width = width or 1
            self.rows = self.rows.filter(f"len(vector) = {self.width}")

    def read_reference(self) -> ContentSample:
        """Return the fixed reference's sample."""
        return self._read_sample("not is_production")

    def read_buckets(self, buckets: Ints, max_rows: int) -> ContentSample:
        """Return a uniform sample of production's rows in these buckets."""
        counts = self.monitor.volume.count_rows(buckets)
        rate = min(CONTENT_ROWS_PER_BUCKET / counts.max(initial=1), max_rows / max(int(counts.sum()), 1))
        listed = ", ".join(map(str, buckets[counts > 0])) or "null"
        return self._read_sample(f"is_production and bucket in ({listed}) and draw < {rate:e}")

    def _read_sample(self, condition: str) -> ContentSample:
        with IMPORT_LOCK:
            from driftline.alerts.content import ContentSample

        # DuckDB would take several times as long to sort rows this wide.
        rows = self.rows.filter(condition).select(f"seconds, draw, {self.content}").to_arrow_table()
        order, values = np.argsort(to_numpy(rows["draw"])), rows[self.content]
        seconds = to_numpy(rows["seconds"])
        if self.content != "vector":
            return ContentSample(seconds[order], np.array(values.to_pylist(), object)[order])
        vectors = to_matrix(values, self.width)
        order = order[(np.isfinite(vectors).all(axis=1) & vectors.any(axis=1))[order]]
        return ContentSample(seconds[order], vectors[order])


def run_content_tests(run: Run, stored_alerts: DuckDBPyRelation) -> pa.Table:
    """Compare each window's texts and embeddings with the reference's."""
    if not (monitors := [monitor for monitor in run.due_monitors if monitor.content_features]):
        return to_table(ContentTestRow, [])
    history, samples = StoredAlerts(stored_alerts), run_scans(run, CONTENT_SAMPLES, monitors)

    def score_monitor(monitor: Monitor) -> Iterator[ContentTestRow]:
        for feature in monitor.content_features:
            yield from _score_feature(
                monitor, feature, ContentReader(monitor, feature, samples), history, run.progress
            )

    return to_table(ContentTestRow, run.collect_rows(monitors, score_monitor))


def _score_feature(
    monitor: Monitor, feature: Feature, reader: ContentReader, history: StoredAlerts, progress: ProgressLog
) -> Iterator[ContentTestRow]:
    # A run without texts or embeddings does not pay for importing scikit-learn.
    with IMPORT_LOCK:
        from driftline.alerts.content import ContentEvaluator

    tracker = history.track_kind(monitor, DRIFT.kind, feature.name)
    windows = [
        window
        for window in monitor.windows
        if min(window.reference_rows, window.production_rows) >= monitor.settings.min_rows
    ]
    fixed_evaluator = ContentEvaluator(monitor, feature, reader.read_reference())

    def read_sides(window: Window) -> tuple[ContentEvaluator, ContentSample]:
        buckets = np.arange(window.first_bucket, window.window_id + 1)
        production = reader.read_buckets(buckets, CONTENT_ROWS_PER_BUCKET)
        if window.baseline is None:
            return fixed_evaluator, production
        baseline = reader.read_buckets(np.array(window.baseline), REFERENCE_CONTENT_ROWS)
        return ContentEvaluator(monitor, feature, baseline), production

    comparisons = map_on_threads(
        lambda sides: (*sides, sides[0].compare_sample(sides[1])), map(read_sides, windows)
    )
    tracked = progress.track_items(windows, f"{monitor.name}: testing content in window")
    # The limit is global, so the threads' own limits would otherwise restore each other's values.
    with threadpool_limits(1):
        for window, (evaluator, production, shift) in zip(tracked, comparisons, strict=True):
            alerting_shift = shift
            buckets = tracker.select_baseline(window)
            if buckets is not None and buckets.tolist() != list(window.baseline or ()):
                evaluator = ContentEvaluator(
                    monitor, feature, reader.read_buckets(buckets, REFERENCE_CONTENT_ROWS)
                )
                alerting_shift = evaluator.compare_sample(production)
            if not shift or not alerting_shift:
                continue
            threshold, alert = evaluator.check_shift(alerting_shift, bool(tracker.get_open_kinds(window)))
            tracker.record_alerts(window, [alert] if alert else [])
            severity, details = (alert.severity, serialize_alert(alert)) if alert else (None, None)
            yield ContentTestRow(
                feature.feature_id,
                window.window_id,
                shift.effect,
                shift.p_value,
                alerting_shift.effect,
                threshold,
                severity,
                details,
                tracker.is_new_level(window),
            )
