"""The classifiers of one window, reduced to results that are cheap to send between processes."""

from dataclasses import dataclass

from driftline.statistics.arrays import Floats
from driftline.statistics.classifier import AucEstimate, ClassifierDataset, DomainClassifier


@dataclass(frozen=True)
class WindowFit:
    """The results on all features, with one array element per feature."""

    estimate: AucEstimate
    importances: Floats
    feature_aucs: Floats
    # The result without the features that cannot alert.
    alerting_estimate: AucEstimate | None


def fit_window(datasets: tuple[ClassifierDataset | None, ClassifierDataset | None]) -> WindowFit | None:
    """Fit the dataset of all features, and that of the alerting ones unless it is the same object."""
    dataset, alerting_dataset = datasets
    if dataset is None:
        return None
    classifier = DomainClassifier(dataset)
    alerting = (
        classifier if alerting_dataset is dataset else alerting_dataset and DomainClassifier(alerting_dataset)
    )
    return WindowFit(
        classifier.estimate_auc(),
        classifier.compute_importances(),
        classifier.compute_feature_aucs(),
        alerting.estimate_auc() if alerting else None,
    )
