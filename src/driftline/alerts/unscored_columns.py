"""Checks the missing values of the columns that are no features. Only counts are known of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from driftline.alerts import rules
from driftline.alerts.acceptance import apply_acceptance, renew_alert
from driftline.alerts.baseline import Baseline
from driftline.alerts.effects import Effect
from driftline.alerts.history import History
from driftline.alerts.lasting_faults import list_lasting_faults
from driftline.alerts.presence import measure_missing_power
from driftline.alerts.shares import create_finding, measure_variation
from driftline.alerts.thresholds import Thresholds, Variation
from driftline.alerts.tracker import AlertTracker
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.planning.plan import Monitor, Window
from driftline.statistics.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class BucketCounts:
    """One column's rows and missing values on one side, by sorted bucket. Undated rows have a NaN bucket."""

    buckets: Floats
    row_counts: Ints
    missing_counts: Floats

    def select(self, mask: Mask) -> BucketCounts:
        """Return the counts of some buckets."""
        return BucketCounts(self.buckets[mask], self.row_counts[mask], self.missing_counts[mask])

    def select_range(self, first: int, last: int) -> BucketCounts:
        """Return the counts of the buckets from `first` to `last`."""
        return self.select((self.buckets >= first) & (self.buckets <= last))

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return int(self.row_counts.sum())

    @property
    def missing_share(self) -> float:
        """The share of missing values."""
        return float(self.missing_counts.sum() / self.row_count)


def check_missing_values(
    monitor: Monitor, name: str, reference: BucketCounts, production: BucketCounts, tracker: AlertTracker
) -> Iterator[tuple[Window, Alert | Check]]:
    """Yield each window's check, and an alert if the column is missing unusually often."""
    for window in monitor.windows:
        buckets = tracker.select_baseline(window)
        baseline = reference if buckets is None else production.select(np.isin(production.buckets, buckets))
        current = production.select_range(window.first_bucket, window.window_id)
        if not current.row_count:
            check, alerts = Check(CheckName.MISSING_VALUES, name, reason=Reason.NO_ROWS), []
        elif not baseline.row_count or baseline.missing_share == 1:
            check = Check(CheckName.MISSING_VALUES, name, reason=Reason.NO_BASELINE)
            shares = {rules.MISSING_VALUES.kind: current.missing_share}
            lasting = list_lasting_faults(tracker.list_open_alerts(window), shares)
            alerts = [renew_alert(monitor, window, alert) for alert in lasting]
        else:
            check, alerts = _compare_shares(monitor, name, window, baseline, current, tracker)
        tracker.record_alerts(window, alerts)
        if tracker.is_new_level(window):
            check = check.mark_new_level()
        yield window, check
        yield from ((window, alert) for alert in alerts)


def _compare_shares(
    monitor: Monitor,
    name: str,
    window: Window,
    baseline: BucketCounts,
    current: BucketCounts,
    tracker: AlertTracker,
) -> tuple[Check, list[Alert]]:
    rule, n, m = rules.MISSING_VALUES, baseline.row_count, current.row_count
    thresholds = Thresholds(
        len(monitor.features) + len(monitor.unscored_columns),
        monitor.settings.get_min_effects(name),
        tracker.get_open_kinds(window),
        is_small_sample=min(n, m) < monitor.settings.min_rows,
    )
    effect, variation = (
        Effect(current.missing_share, baseline.missing_share),
        _measure_rises(monitor, baseline, window),
    )
    check = measure_missing_power(thresholds, name, effect.expected, n, m, variation)
    is_total = effect.share == 1 and effect.expected < 0.5
    threshold = thresholds.compute_threshold(rule, effect, Variation(0, True) if is_total else variation)
    if effect.share < effect.expected or not (
        thresholds.measure_chance_ratio(rule, effect, n, m)
        and thresholds.is_exceeded(rule, effect, threshold)
    ):
        return check, []
    finding = create_finding(rule, name, effect, threshold).grade_severity(0)
    return check, [apply_acceptance(monitor, window, finding.alert)]


def _measure_rises(monitor: Monitor, baseline: BucketCounts, window: Window) -> Variation:
    """Return how far the share of missing values ordinarily rises in the baseline's windows."""
    dated, schedule, span = baseline.select(~np.isnan(baseline.buckets)), monitor.schedule, window.span
    history = History.from_counts(schedule, dated.buckets.astype(np.int64), dated.row_counts, span)
    if not history.is_sufficient:
        return Variation()
    firsts = schedule.get_buckets(history.starts)
    counts = np.column_stack([dated.missing_counts, dated.row_counts - dated.missing_counts])
    before = np.vstack([np.zeros(2), counts.cumsum(axis=0)])
    counts = before[dated.buckets.searchsorted(firsts + span)] - before[dated.buckets.searchsorted(firsts)]
    return measure_variation(Baseline(history, counts, before[-1], False), 1, window.production_rows)
