"""int_drift__adversarial and int_drift__drivers: adversarial validation of each window, and its causes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.adversarial import AucBaseline, remove_accepted
from driftline.alerts.classification import MonitorClassifier
from driftline.alerts.drivers import Driver, diagnose_driver
from driftline.alerts.history import History
from driftline.alerts.samples import MonitorSamples
from driftline.findings.alerts import Alert, Details
from driftline.findings.checks import Check, CheckName, Reason
from driftline.findings.details import AdversarialShift
from driftline.incidents.records import ADVERSARIAL
from driftline.planning.plan import WHOLE_TABLE, Monitor, Window
from driftline.runtime.run import Run
from driftline.statistics.classifier import AucEstimate, ClassifierDataset
from driftline.statistics.processes import map_fits
from driftline.statistics.window_fits import WindowFit, fit_window
from driftline.steps.stored_alerts import StoredAlerts
from driftline.steps.tables import filter_monitor, open_samples, read_rows, to_table

MAX_NAMED_DRIVERS = 2


@dataclass(frozen=True)
class AdversarialRow:
    """A feature's part in a window's classifier, beside that classifier's results."""

    monitor_id: int
    window_id: int
    feature_id: int
    feature: str
    importance: float
    feature_auc: float
    artefact: str | None
    auc: float
    auc_low: float
    auc_high: float
    auc_without_artefacts: float | None
    auc_alert_threshold: float | None
    is_alert: bool
    is_new_level: bool


@dataclass(frozen=True)
class DriverRow:
    """A feature's rank, cause and recommendation in one window."""

    monitor_id: int
    window_id: int
    feature: str
    importance: float
    importance_rank: int
    feature_auc: float
    cause: str | None
    recommendation: str | None


def validate_windows(
    run: Run,
    reference_sample: DuckDBPyRelation,
    production_sample: DuckDBPyRelation,
    stored_alerts: DuckDBPyRelation,
) -> pa.Table:
    """Fit a classifier for each window of each monitor that has `adversarial`."""
    history = StoredAlerts(stored_alerts)

    def validate_monitor(monitor: Monitor) -> Iterator[AdversarialRow]:
        samples = open_samples(monitor, reference_sample, production_sample)
        tracker = history.track_kind(monitor, ADVERSARIAL)
        classifier = MonitorClassifier(samples)
        baseline, windows = AucBaseline(classifier), monitor.windows if classifier.features else []
        datasets = (_create_datasets(samples, window) for window in windows)
        tracked = run.progress.track_items(windows, f"{monitor.name}: classifying window")
        for window, fit in zip(tracked, map_fits(fit_window, datasets, len(windows)), strict=True):
            rows: list[AdversarialRow] = []
            buckets = tracker.select_baseline(window)
            if fit and buckets is not None and buckets.tolist() != list(window.baseline or ()):
                fit = replace(fit, alerting_estimate=_estimate_auc(samples.with_baseline(buckets), window))
            if fit:
                earlier = tracker.mark_history(
                    samples.get_history(window, monitor.schedule.buckets_per_window)
                )
                rows = list(_list_rows(baseline, earlier, window, fit, tracker.is_new_level(window)))
            tracker.record_alerts(
                window, [Alert(ADVERSARIAL, "warning", Details()) for row in rows if row.is_alert]
            )
            yield from rows

    monitors = [monitor for monitor in run.due_monitors if monitor.settings.adversarial]
    return to_table(AdversarialRow, run.collect_rows(monitors, validate_monitor))


def _estimate_auc(samples: MonitorSamples, window: Window) -> AucEstimate | None:
    """Return a window's AUC on the features that may alert."""
    classifier = MonitorClassifier(samples)
    features = remove_accepted(classifier.list_informative_features(window.occupied_span))
    fitted = classifier.fit(samples.reference, classifier.sample_window(window), features)
    return fitted.estimate_auc() if fitted else None


def _create_datasets(
    samples: MonitorSamples, window: Window
) -> tuple[ClassifierDataset | None, ClassifierDataset | None]:
    """Return a window's datasets of all features and of those that may alert, which can be one object."""
    classifier = MonitorClassifier(samples.with_baseline(window.baseline))
    sides = classifier.samples.reference, classifier.sample_window(window)
    dataset = classifier.create_balanced_dataset(*sides, classifier.features)
    features = remove_accepted(classifier.list_informative_features(window.occupied_span))
    if len(features) == len(classifier.features):
        return dataset, dataset
    return dataset, classifier.create_balanced_dataset(*sides, features)


def _list_rows(
    baseline: AucBaseline, history: History, window: Window, fit: WindowFit, is_new_level: bool
) -> Iterator[AdversarialRow]:
    classifier, monitor, alerting = baseline.classifier, baseline.monitor, fit.alerting_estimate
    is_alert, threshold = baseline.evaluate_alert(alerting, window, history) if alerting else (False, None)
    has_verdict = min(window.production_rows, window.reference_rows) >= monitor.settings.min_rows
    informative_ids = {each.feature_id for each in classifier.list_informative_features(window.occupied_span)}
    low, high = fit.estimate.compute_interval()
    for feature, importance, feature_auc in zip(
        classifier.features, fit.importances, fit.feature_aucs, strict=True
    ):
        yield AdversarialRow(
            monitor_id=monitor.monitor_id,
            window_id=window.window_id,
            feature_id=feature.feature_id,
            feature=feature.name,
            importance=importance,
            feature_auc=feature_auc,
            artefact=None if feature.feature_id in informative_ids else feature.artefact,
            auc=fit.estimate.auc,
            auc_low=low,
            auc_high=high,
            auc_without_artefacts=alerting.auc if alerting else None,
            auc_alert_threshold=threshold,
            is_alert=is_alert and has_verdict,
            is_new_level=is_new_level,
        )


def list_adversarial_findings(
    monitor: Monitor, adversarial: DuckDBPyRelation
) -> Iterator[tuple[Window, Alert | Check]]:
    """Yield the classifier's check in each window, and its alert."""
    if not monitor.settings.adversarial:
        return
    accepted = {feature.feature_id for feature in monitor.features if feature.acceptances}
    by_window: defaultdict[int, list[AdversarialRow]] = defaultdict(list)
    for row in read_rows(
        AdversarialRow, filter_monitor(adversarial, monitor).order("importance desc, feature")
    ):
        by_window[row.window_id].append(row)
    for window in monitor.windows:
        rows = by_window[window.window_id]
        yield window, _create_check(monitor, window, rows[0] if rows else None)
        if drivers := [
            row for row in rows if row.is_alert and not row.artefact and row.feature_id not in accepted
        ]:
            first, *others = drivers[:MAX_NAMED_DRIVERS]
            names = (first.feature, *(row.feature for row in others if 2 * row.importance > first.importance))
            details = AdversarialShift(first.auc_without_artefacts or 0, names)
            yield window, Alert(ADVERSARIAL, "warning", details)


def _create_check(monitor: Monitor, window: Window, row: AdversarialRow | None) -> Check:
    if not window.production_rows:
        reason = Reason.NO_ROWS
    elif not window.reference_rows:
        reason = Reason.NO_BASELINE
    elif not any(feature.is_tabular and feature.column.production for feature in monitor.features):
        reason = Reason.NO_FEATURES
    elif not row or min(window.production_rows, window.reference_rows) < monitor.settings.min_rows:
        reason = Reason.TOO_FEW_ROWS
    elif row.auc_without_artefacts is None:
        reason = Reason.NO_FEATURES
    elif (threshold := row.auc_alert_threshold or monitor.settings.auc_threshold) >= 1:
        reason = Reason.BASELINE_TOO_VARIABLE
    else:
        return Check(CheckName.ADVERSARIAL, None, threshold, Reason.NEW_LEVEL if row.is_new_level else None)
    return Check(CheckName.ADVERSARIAL, reason=reason)


def diagnose_drivers(adversarial: DuckDBPyRelation, signals: DuckDBPyRelation) -> pa.Table:
    """Rank each window's features, and name the cause of those that matter."""
    main_alerts = signals.filter(f"segment_id = {WHOLE_TABLE} and alert_index = 0 and severity <> 'info'")
    kinds = {
        (feature_id, window_id): kind
        for feature_id, window_id, kind in main_alerts.select("feature_id, window_id, kind").fetchall()
    }
    by_window = defaultdict(list)
    for row in read_rows(AdversarialRow, adversarial.order("importance desc, feature_auc desc, feature")):
        kind = kinds.get((row.feature_id, row.window_id))
        by_window[row.monitor_id, row.window_id].append(
            (
                row.feature,
                Driver(row.importance, row.feature_auc, row.auc_low, row.artefact, kind, row.is_alert),
            )
        )
    rows = []
    for key, drivers in by_window.items():
        has_data_fault = any(driver.is_data_fault for _, driver in drivers)
        for rank, (feature, driver) in enumerate(drivers, 1):
            diagnosis = diagnose_driver(driver, has_data_fault)
            rows.append(DriverRow(*key, feature, driver.importance, rank, driver.feature_auc, *diagnosis))
    return to_table(DriverRow, rows)
