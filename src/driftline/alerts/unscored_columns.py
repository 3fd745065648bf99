"""Checks the missing values of the columns that are no features. Only counts are known of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from driftline.alerts import rules
from driftline.alerts.effects import Effect
from driftline.alerts.faults import create_finding
from driftline.alerts.incidents import IncidentTracker
from driftline.alerts.reference_windows import ReferenceWindows
from driftline.alerts.rules import Alert
from driftline.alerts.thresholds import Thresholds, list_share_changes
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
    monitor: Monitor, name: str, reference: BucketCounts, production: BucketCounts, tracker: IncidentTracker
) -> Iterator[tuple[Window, Alert]]:
    """Yield an alert for each window in which the column is missing unusually often."""
    rule, test_count = rules.MISSING_VALUES, len(monitor.features) + len(monitor.unscored_columns)
    for window in monitor.windows:
        buckets = tracker.select_baseline(window)
        baseline = reference if buckets is None else production.select(np.isin(production.buckets, buckets))
        current = production.select_range(window.first_bucket, window.window_id)
        if min(baseline.row_count, current.row_count) < monitor.settings.min_rows:
            continue
        effect = Effect(current.missing_share, baseline.missing_share)
        thresholds = Thresholds(
            test_count, monitor.settings.get_min_effects(name), tracker.get_open_kinds(window)
        )
        list_changes = partial(_list_changes, monitor, baseline, window.span, effect)
        if effect.share > effect.expected and thresholds.is_share_alert(
            rule, effect, baseline.row_count, current.row_count, list_changes
        ):
            tracker.record_kinds(window, [rule.kind])
            yield window, create_finding(rule, name, effect).alert


def _list_changes(monitor: Monitor, baseline: BucketCounts, span: int, effect: Effect) -> Floats | None:
    dated = baseline.select(~np.isnan(baseline.buckets))
    windows = ReferenceWindows.from_counts(
        monitor.schedule, dated.buckets.astype(np.int64), dated.row_counts, span
    )
    if not windows or effect.is_emptied:
        return None
    shares = [
        dated.select_range(first, first + span - 1).missing_share for first in windows.first_buckets.tolist()
    ]
    return list_share_changes(effect, np.array(shares))
