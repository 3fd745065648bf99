"""Decides whether a window's adversarial AUC is ordinary for the history."""

from functools import cached_property

import numpy as np

from driftline.alerts.classification import MonitorClassifier
from driftline.alerts.history import History, select_evenly
from driftline.planning.plan import Feature, Window
from driftline.planning.sampling import Sample
from driftline.statistics.arrays import Floats, Ints
from driftline.statistics.classifier import AucEstimate

BASELINE_WINDOWS, MIN_BASELINE_WINDOWS = 12, 3
# The most similar windows cover rare events, such as holidays.
SIMILAR_WINDOWS = 3
# An AUC must exceed what it is compared with by this margin, at this many standard errors.
AUC_MARGIN, AUC_STANDARD_ERRORS = 0.05, 3


def remove_accepted(features: list[Feature]) -> list[Feature]:
    """Return the features whose drift is not accepted."""
    return [feature for feature in features if not feature.acceptances]


class AucBaseline:
    """The AUCs of the history's windows against their neighbours, fitted when a window needs them."""

    def __init__(self, classifier: MonitorClassifier) -> None:
        self.classifier, self.samples, self.monitor = classifier, classifier.samples, classifier.monitor
        self.features = remove_accepted(
            classifier.list_informative_features(self.monitor.schedule.buckets_per_window)
        )
        self._aucs: dict[tuple[float, ...], float] = {}
        self._ecdfs: dict[tuple[float, float], Floats] = {}

    def evaluate_alert(
        self, estimate: AucEstimate, window: Window, history: History
    ) -> tuple[bool, float | None]:
        """Return whether the AUC alerts, and the history's threshold if it was needed and is known."""
        is_high = estimate.auc > self.monitor.settings.auc_threshold
        # The reference's threshold is fitted once. Production's would be needed for every window.
        if not is_high and history.source != "reference":
            return False, None
        threshold = self._stored_threshold or self._fit_threshold(history)
        lower_bound = estimate.compute_interval(AUC_STANDARD_ERRORS)[0]
        if not is_high or lower_bound <= max(0.5 + AUC_MARGIN, threshold or 0):
            return False, threshold
        similar_auc = self._compute_similar_auc(window, history) if threshold else 0
        return estimate.auc > similar_auc + AUC_MARGIN, threshold

    @cached_property
    def _stored_threshold(self) -> float | None:
        monitor = self.monitor
        for stored in (
            () if monitor.is_rebuild or monitor.history_buckets else monitor.history.windows.values()
        ):
            is_same_context = (stored.reference_id, stored.settings_id) == (
                monitor.reference_id,
                monitor.settings_id,
            )
            if is_same_context and stored.auc_alert_threshold:
                return stored.auc_alert_threshold
        return None

    def _fit_threshold(self, history: History) -> float | None:
        if not history.is_sufficient:
            return None
        indexes = select_evenly(len(history.starts), BASELINE_WINDOWS)
        aucs = self._fit_windows(history, indexes)
        if (is_known := ~np.isnan(aucs)).sum() < MIN_BASELINE_WINDOWS:
            return None
        median = float(np.median(aucs[is_known]))
        highest = float(aucs[is_known & history.is_quiet[indexes]].max(initial=median))
        return min(1, max(self.monitor.settings.auc_threshold, highest + max(AUC_MARGIN, highest - median)))

    def _compute_similar_auc(self, window: Window, history: History) -> float:
        """Return the AUC that two of the windows without alerts reach which are most like `window`."""
        indexes = np.flatnonzero(history.is_quiet)
        for start in history.starts[indexes].tolist():
            if (start, history.length) not in self._ecdfs:
                rows = self.samples.get_sample(history)[self.samples.locate_window(history, start)]
                self._ecdfs[start, history.length] = self._compute_coarse_ecdfs(rows)
        target = self._compute_coarse_ecdfs(self.classifier.sample_window(window))
        distances = [
            np.abs(self._ecdfs[start, history.length] - target).sum() for start in history.starts[indexes]
        ]
        aucs = self._fit_windows(history, indexes[np.argsort(distances, kind="stable")[:SIMILAR_WINDOWS]])
        return float(np.sort(np.append(np.nan_to_num(aucs), [0, 0]))[-2])

    @cached_property
    def _quantiles(self) -> Floats:
        ordered = np.sort(self.samples.reference.values[:2000], axis=0)
        quantiles: Floats = ordered[np.linspace(0, len(ordered) - 1, 7).astype(int)[1:-1]]
        return quantiles

    def _compute_coarse_ecdfs(self, sample: Sample) -> Floats:
        indexes = [feature.column.index for feature in self.features]
        is_below = sample.values[:1000, None, indexes] <= self._quantiles[:, indexes]
        shares: Floats = is_below.sum(axis=0) / max(len(is_below), 1)
        return shares

    def _fit_windows(self, history: History, indexes: Ints) -> Floats:
        """Return the AUC of each of these windows, or NaN."""
        sample, aucs = self.samples.get_sample(history), []
        for start, is_neighbour in zip(
            history.starts[indexes], history.get_neighbour_mask(indexes), strict=True
        ):
            neighbours = history.starts[is_neighbour]
            if (key := (start, history.length, *neighbours)) not in self._aucs:
                own = self.samples.locate_window(history, start)
                rest = [own[:0], *(self.samples.locate_window(history, each) for each in neighbours)]
                rest_rows = sample[np.unique(np.concatenate(rest))[: len(own)]]
                fitted = self.classifier.fit(rest_rows, sample[own], self.features)
                self._aucs[key] = fitted.auc if fitted else np.nan
            aucs.append(self._aucs[key])
        return np.array(aucs)
