"""Prepares a monitor's samples for the classifier."""

import numpy as np

from driftline.alerts.samples import MonitorSamples
from driftline.config.columns import Role
from driftline.planning.plan import Feature, Window
from driftline.planning.sampling import CLASSIFIER_ROWS, PRODUCTION_ROWS_PER_BUCKET, Sample
from driftline.statistics.classifier import ClassifierDataset, DomainClassifier
from driftline.statistics.import_lock import IMPORT_LOCK

# A density ratio is fitted on this many reference rows per production row, and on at least a minimum.
REFERENCE_ROW_RATIO, MIN_REFERENCE_ROWS = 4, 2000


class MonitorClassifier:
    """Fits classifiers on the features that both sides have. It never sees the prediction or the target."""

    def __init__(self, samples: MonitorSamples) -> None:
        self.samples, self.monitor = samples, samples.monitor
        self.features = [
            feature for feature in self.monitor.features if feature.is_tabular and feature.column.production
        ]

    @property
    def newest_filled_window(self) -> Window | None:
        """The monitor's newest window with enough rows, if this run computes it."""
        return next((window for window in self.monitor.windows if window.is_newest_filled), None)

    def list_informative_features(self, span: int) -> list[Feature]:
        """Return the features that are not bound to differ in a window whose rows cover `span` buckets."""
        return [
            feature
            for feature in self.features
            if feature.artefact != "identifier" and not self.monitor.follows_calendar(feature, span)
        ]

    def sample_window(self, window: Window) -> Sample:
        """Return the window's lowest draws. Each of its buckets is sampled at that rate or above."""
        rows = self.samples.get_window_rows(window)
        count = int(rows.draws.searchsorted(PRODUCTION_ROWS_PER_BUCKET / max(1, window.production_rows)))
        return rows[: min(count, CLASSIFIER_ROWS)]

    def fit(self, first: Sample, second: Sample, features: list[Feature]) -> DomainClassifier | None:
        """Fit on equally many rows from each sample, or return None if they are too few."""
        dataset = self.create_balanced_dataset(first, second, features)
        return DomainClassifier(dataset) if dataset else None

    def create_balanced_dataset(
        self, first: Sample, second: Sample, features: list[Feature]
    ) -> ClassifierDataset | None:
        """Return equally many rows from each sample, or None if they are too few."""
        size = min(len(first), len(second), CLASSIFIER_ROWS)
        return self.create_dataset(first[:size], second[:size], features)

    def create_ratio_dataset(self, window: Window) -> ClassifierDataset | None:
        """Return the dataset of a window's density ratio, without the features that are bound to differ."""
        features = self.list_informative_features(window.occupied_span)
        return self.create_dataset(*self.sample_for_density_ratio(window), features)

    def sample_for_density_ratio(self, window: Window) -> tuple[Sample, Sample]:
        """Return a prefix of the reference's sample, and the window's sample."""
        with IMPORT_LOCK:
            from driftline.statistics.density_ratio import MAX_REFERENCE_ROWS

        production = self.sample_window(window)
        size = min(MAX_REFERENCE_ROWS, max(MIN_REFERENCE_ROWS, REFERENCE_ROW_RATIO * len(production)))
        return self.samples.reference[:size], production

    def create_dataset(
        self, first: Sample, second: Sample, features: list[Feature]
    ) -> ClassifierDataset | None:
        """Return the two samples' values of `features`, or None if a classifier cannot be trained on them."""
        if not len(first) or not len(second) or not features:
            return None
        indexes, entity = [feature.column.index for feature in features], self.monitor.get_column(Role.ENTITY)
        dataset = ClassifierDataset.from_sides(
            first.values[:, indexes],
            second.values[:, indexes],
            np.array([not feature.type.is_ordered for feature in features], bool),
            np.append(first.values[:, entity.index], second.values[:, entity.index]) if entity else None,
        )
        return dataset if dataset.is_trainable else None
