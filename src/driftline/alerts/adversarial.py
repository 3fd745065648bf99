"""Decides whether a window's adversarial AUC is ordinary for the reference."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from driftline.alerts.classification import MonitorClassifier
from driftline.planning.plan import Feature, Window
from driftline.planning.sampling import Sample
from driftline.statistics.arrays import Floats
from driftline.statistics.classifier import AucEstimate

BASELINE_WINDOWS, MIN_BASELINE_WINDOWS = 12, 3
# The most similar reference windows cover rare events, such as holidays.
SIMILAR_WINDOWS = 3
# An AUC must exceed what it is compared with by this margin, at this many standard errors.
AUC_MARGIN, AUC_STANDARD_ERRORS = 0.05, 3


def remove_accepted(features: list[Feature]) -> list[Feature]:
    """Return the features whose drift is not accepted."""
    return [feature for feature in features if not feature.acceptances]


class AucBaseline:
    """The AUCs of the reference's own windows against the rest of it, fitted when a window needs them."""

    def __init__(self, classifier: MonitorClassifier) -> None:
        self.classifier, self.monitor = classifier, classifier.monitor
        self.features = remove_accepted(
            classifier.list_informative_features(self.monitor.schedule.buckets_per_window)
        )
        self._aucs: dict[int, float | None] = {}

    def estimate_auc(self, window: Window) -> AucEstimate | None:
        """Return a window's AUC against this baseline, on the features that may alert."""
        classifier = self.classifier
        features = remove_accepted(classifier.list_informative_features(window.occupied_span))
        fitted = classifier.fit(classifier.samples.reference, classifier.sample_window(window), features)
        return fitted.estimate_auc() if fitted else None

    def evaluate_alert(self, estimate: AucEstimate, window: Window) -> tuple[bool, float | None]:
        """Return whether the AUC alerts, and the baseline's threshold if it was needed and is known."""
        if estimate.auc <= self.monitor.settings.auc_threshold:
            # A fixed reference's threshold is fitted once. A rolling one would need it for every window.
            return False, None if self.monitor.is_rolling else self._threshold
        lower_bound = estimate.compute_interval(AUC_STANDARD_ERRORS)[0]
        is_alert = lower_bound > 0.5 + AUC_MARGIN and (
            self._threshold is None
            or (
                lower_bound > self._threshold
                and estimate.auc > self._compute_similar_auc(window) + AUC_MARGIN
            )
        )
        return is_alert, self._threshold

    @cached_property
    def _threshold(self) -> float | None:
        monitor, windows = self.monitor, self.classifier.reference_windows
        for stored in () if monitor.is_rebuild or monitor.is_rolling else monitor.history.windows.values():
            is_same_context = (stored.reference_id, stored.settings_id) == (
                monitor.reference_id,
                monitor.settings_id,
            )
            if is_same_context and stored.auc_alert_threshold:
                return stored.auc_alert_threshold
        aucs = (
            self._fit_windows(windows.first_buckets[windows.select_evenly(BASELINE_WINDOWS)])
            if windows
            else []
        )
        if len(aucs) < MIN_BASELINE_WINDOWS:
            return None
        threshold = max(aucs) + max(AUC_MARGIN, max(aucs) - float(np.median(aucs)))
        return min(1, max(monitor.settings.auc_threshold, threshold))

    def _compute_similar_auc(self, window: Window) -> float:
        """Return the highest AUC among the reference windows that are most like `window`."""
        windows = self.classifier.reference_windows
        if windows is None:
            return 0
        target = self._compute_coarse_ecdfs(self.classifier.sample_window(window))
        distances = [np.abs(ecdfs - target).sum() for ecdfs in self._window_ecdfs]
        nearest = windows.first_buckets[np.argsort(distances, kind="stable")[:SIMILAR_WINDOWS]]
        return max(self._fit_windows(nearest), default=0)

    @cached_property
    def _window_ecdfs(self) -> list[Floats]:
        windows, reference = self.classifier.reference_windows, self.classifier.samples.reference
        assert windows
        return [
            self._compute_coarse_ecdfs(reference[windows.get_window_mask(first)])
            for first in windows.first_buckets
        ]

    @cached_property
    def _quantiles(self) -> Floats:
        ordered = np.sort(self.classifier.samples.reference.values[:2000], axis=0)
        quantiles: Floats = ordered[np.linspace(0, len(ordered) - 1, 7).astype(int)[1:-1]]
        return quantiles

    def _compute_coarse_ecdfs(self, sample: Sample) -> Floats:
        indexes = [feature.column.index for feature in self.features]
        shares: Floats = (sample.values[:1000, None, indexes] <= self._quantiles[:, indexes]).mean(axis=0)
        return shares

    def _fit_windows(self, first_buckets: Iterable[int]) -> list[float]:
        windows, reference = self.classifier.reference_windows, self.classifier.samples.reference
        assert windows
        aucs = []
        for first in first_buckets:
            if first not in self._aucs:
                is_inside = windows.get_window_mask(first)
                rest = reference[np.flatnonzero(~is_inside)[: is_inside.sum()]]
                fitted = self.classifier.fit(rest, reference[is_inside], self.features)
                self._aucs[first] = fitted.auc if fitted else None
            aucs.append(self._aucs[first])
        return [auc for auc in aucs if auc is not None]
