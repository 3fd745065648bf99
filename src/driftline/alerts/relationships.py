"""Decides whether the correlation between two features has changed by more than it ordinarily varies."""

import math
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from driftline.alerts.history import History
from driftline.alerts.policy import POLICY
from driftline.alerts.samples import MonitorSamples
from driftline.alerts.thresholds import scale_level
from driftline.alerts.tracker import AlertTracker
from driftline.findings.alerts import Alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.findings.details import RelationshipChange
from driftline.planning.plan import Feature, Window
from driftline.planning.sampling import Sample
from driftline.statistics.arrays import Floats
from driftline.statistics.correlations import Correlations, correlate_columns
from driftline.statistics.significance import ALPHA

KIND = "relationship"
# These bound the cost: the rows of a window, the categories of a feature, and the columns in all.
MAX_ROWS, MAX_CATEGORIES, MAX_COLUMNS = 2000, 3, 60
MAX_HISTORY_WINDOWS = 60
MAX_UNDEFINED_SHARE = 0.25


class RelationshipFinder:
    """Correlates each pair of columns: the ranks of a number, or whether a row has a common category."""

    def __init__(self, samples: MonitorSamples, tracker: AlertTracker) -> None:
        self.samples, self.monitor, self.tracker = samples, samples.monitor, tracker
        self.features = [
            each
            for each in self.monitor.features
            if each.is_tabular and each.column.production and not each.artefact and not each.acceptances
        ]
        self._history_correlations: dict[tuple[float, float], Floats] = {}

    def check_window(self, window: Window, alerting_names: Collection[str | None]) -> Iterator[Alert | Check]:
        """Yield the check, and an alert on the pair that has changed most for its threshold.

        A faulty feature also breaks its relationships, so those in `alerting_names` are left out.
        """
        if len(self.features) < 2:
            return
        if min(window.production_rows, window.reference_rows) < self.monitor.settings.min_rows:
            reason = Reason.TOO_FEW_ROWS if window.reference_rows else Reason.NO_BASELINE
            yield Check(CheckName.RELATIONSHIP, reason=reason if window.production_rows else Reason.NO_ROWS)
            return
        buckets = self.tracker.select_baseline(window)
        reference = (
            self._pooled
            if buckets is None
            else self._correlate_sample(self.samples.with_baseline(buckets).reference)
        )
        current = self._correlate_sample(self.samples.get_window_rows(window))
        history = self.tracker.mark_history(self.samples.get_history(window, window.span))
        centres, levels = self._measure_variation(history, reference.values)
        pair_count = math.comb(len(self._columns), 2)
        effects = np.array(
            [self.samples.clusters.estimate_design_effects(each, window) for each, _ in self._columns]
        )
        variances = sum(
            np.minimum.outer(effect, effect) / side.row_counts
            for effect, side in zip(effects.T, (reference, current), strict=True)
        )
        thresholds = np.maximum.reduce(
            [
                np.full(levels.shape, POLICY.correlation_floor),
                np.sqrt(2 * math.log(2 * pair_count / ALPHA) * variances),
                scale_level(1, pair_count) * levels,
            ]
        )
        changes = np.minimum(np.abs(current.values - reference.values), np.abs(current.values - centres))
        names = np.array([feature.name for feature, _ in self._columns])
        is_tested = np.triu(names[:, None] != names) & (thresholds < 1 + np.abs(centres)) & ~np.isnan(changes)
        if not is_tested.any():
            yield Check(CheckName.RELATIONSHIP, reason=Reason.TOO_FEW_ROWS)
            return
        check = Check(CheckName.RELATIONSHIP, None, float(np.median(thresholds[is_tested])))
        yield check.mark_new_level() if self.tracker.is_new_level(window) else check
        is_sound = ~np.isin(names, [name for name in alerting_names if name])
        for alert in self.tracker.list_open_alerts(window):
            is_open = np.isin(names, alert.related_features)
            thresholds[np.outer(is_open, is_open)] *= POLICY.hold_fraction
        ratios = np.where(is_tested & np.outer(is_sound, is_sound), changes / thresholds, 0)
        first, second = np.unravel_index(ratios.argmax(), ratios.shape)
        if ratios[first, second] > 1:
            pair = str(names[first]), str(names[second])
            details = RelationshipChange(
                pair, float(current.values[first, second]), float(centres[first, second])
            )
            is_marginal = bool(ratios[first, second] < POLICY.marginal_ratio)
            alert = Alert(KIND, "warning", details, related_features=pair, is_marginal=is_marginal)
            self.tracker.record_alerts(window, [alert])
            yield alert

    def _measure_variation(self, history: History, pooled: Floats) -> tuple[Floats, Floats]:
        """Return each pair's median correlation in the history's windows, and its ordinary deviation."""
        history = history.select_separate(MAX_HISTORY_WINDOWS)
        if not history.is_sufficient:
            return pooled, np.zeros(pooled.shape)
        for start in history.starts.tolist():
            if (start, history.length) not in self._history_correlations:
                rows = self.samples.get_sample(history)[self.samples.locate_window(history, start)[:MAX_ROWS]]
                self._history_correlations[start, history.length] = self._correlate_sample(rows).values
        values = np.array([self._history_correlations[start, history.length] for start in history.starts])
        # A correlation that many windows lack follows the calendar, as with a holiday's flag.
        is_sporadic = np.isnan(values).mean(axis=0) > MAX_UNDEFINED_SHARE
        values = np.where(np.isnan(values), pooled, values)
        has_neighbours = history.neighbour_mask.any(axis=1)
        weights = history.neighbour_mask[has_neighbours]
        flat, deviations = values.reshape(len(values), -1), np.full((len(values), pooled.size), np.nan)
        deviations[has_neighbours] = np.nan_to_num(
            np.abs(flat[has_neighbours] - weights @ flat / weights.sum(axis=1, keepdims=True))
        )
        typical = np.median(deviations[has_neighbours], axis=0) if len(weights) else 0
        levels = np.maximum(history.compute_level(deviations), POLICY.correlation_factor * typical)
        # Production cannot move what a fixed reference expects, and nor can windows that alerted.
        is_baseline = history.is_quiet & (history.source == "reference" or self.monitor.is_rolling)
        centres = np.median(values[is_baseline], axis=0) if is_baseline.any() else pooled
        return centres, np.where(is_sporadic, np.inf, levels.reshape(pooled.shape))

    @cached_property
    def _pooled(self) -> Correlations:
        return self._correlate_sample(self.samples.reference)

    @cached_property
    def _columns(self) -> list[tuple[Feature, float | None]]:
        """Each column's feature and category. A wide table keeps those with the strongest correlations."""
        sample, columns = self.samples.reference[:MAX_ROWS], list[tuple[Feature, float | None]]()
        for feature in self.features:
            values = sample.values[:, feature.column.index]
            codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            common = codes[np.argsort(-counts, kind="stable")[: min(MAX_CATEGORIES, max(len(codes) - 1, 1))]]
            columns += [(feature, None)] if feature.type.is_ordered else [(feature, code) for code in common]
        if len(columns) <= MAX_COLUMNS:
            return columns
        ids = np.array([feature.feature_id for feature, _ in columns])
        strengths = np.nan_to_num(np.abs(_correlate_rows(sample, columns).values)) * (ids[:, None] != ids)
        return [
            columns[index]
            for index in np.sort(np.argsort(-strengths.max(axis=1), kind="stable")[:MAX_COLUMNS])
        ]

    def _correlate_sample(self, sample: Sample) -> Correlations:
        return _correlate_rows(sample[:MAX_ROWS], self._columns)


def _correlate_rows(sample: Sample, columns: list[tuple[Feature, float | None]]) -> Correlations:
    values = sample.values[:, [feature.column.index for feature, _ in columns]]
    for index, (_, code) in enumerate(columns):
        if code is not None:
            values[:, index] = np.where(np.isnan(values[:, index]), np.nan, values[:, index] == code)
    return correlate_columns(values)
