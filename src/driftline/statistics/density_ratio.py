"""The density ratio: a row's probability density in production divided by its density in the reference."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from driftline.statistics.arrays import Floats
from driftline.statistics.classifier import ClassifierDataset, DomainClassifier

# Four reference rows for each of the most production rows that a classifier takes.
MAX_REFERENCE_ROWS = 20_000
# Callers clip weights here, so that a few rows cannot dominate a weighted mean.
MAX_WEIGHT = 20
# Keeps exp() and sums of squared ratios finite.
MAX_LOG_RATIO = 50

# Those of the reference rows, and those of the production rows.
type DensityRatios = tuple[Floats, Floats]


def estimate_density_ratios(dataset: ClassifierDataset | None) -> DensityRatios:
    """Return the unclipped out-of-fold ratios. Without a dataset, each side has one ratio of 1."""
    if dataset is None:
        return np.ones(1), np.ones(1)
    classifier = DomainClassifier(dataset)
    intercept, slope = fit_calibration(classifier)
    ratios = np.exp(np.minimum(intercept + slope * classifier.get_scores(), MAX_LOG_RATIO))
    return ratios[~dataset.is_production], ratios[dataset.is_production]


def compute_effective_sample_size(weights: Floats) -> float:
    """Return the number of unweighted rows that the weighted rows are worth."""
    squares = float(np.square(weights).sum())
    return float(weights.sum()) ** 2 / squares if squares else 0


def fit_calibration(classifier: DomainClassifier) -> tuple[float, float]:
    """Return the intercept and slope of the log ratio as a function of the out-of-fold scores.

    This is Platt scaling, with a unit L2 penalty on the slope. Both are 0, so that every ratio is 1, unless
    the AUC's 95% interval lies above 0.5.
    """
    if classifier.estimate_auc().compute_interval()[0] <= 0.5:
        return 0.0, 0.0
    scores, labels = classifier.get_scores(), classifier.dataset.is_production
    prior_log_odds = math.log(labels.sum() / (~labels).sum())

    def compute_loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        intercept, slope = parameters
        log_odds = prior_log_odds + intercept + slope * scores
        loss = (np.logaddexp(0, log_odds) - labels * log_odds).sum() + slope**2 / 2
        errors = expit(log_odds) - labels
        return loss / len(labels), np.array([errors.sum(), (errors * scores).sum() + slope]) / len(labels)

    intercept, slope = minimize(compute_loss_and_gradient, [0, 1], jac=True, method="BFGS").x
    return (float(intercept), float(slope)) if slope > 0 else (0.0, 0.0)
