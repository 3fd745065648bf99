"""Evidently's default text drift and embedding drift on the trials of one corpus, as JSON on stdout.

It calls the functions behind `ValueDrift` and `EmbeddingsDrift`, whose reports also draw a t-SNE plot.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from content_trials import Trial, generate_trials
from evidently.legacy.calculations.stattests import get_stattest
from evidently.legacy.core import ColumnType
from evidently.legacy.metrics.data_drift import embedding_drift_methods
from evidently.legacy.utils import data_drift_utils


def cache_by_labels(function: Callable[..., float]) -> Callable[..., float]:
    """Memoize a seeded simulation of a random classifier, which depends only on its arguments."""
    results = {}

    def call_cached(labels: pd.Series, *arguments: object, **options: object) -> float:
        key = (np.asarray(labels).tobytes(), arguments, *options.items())
        if key not in results:
            results[key] = function(labels, *arguments, **options)
        return results[key]

    return call_cached


def detect_drift(trial: Trial) -> bool:
    """Return the verdict of the method that Evidently selects by default for the trial's type and size."""
    if trial.column == "text":
        reference, production = pd.Series(trial.reference), pd.Series(trial.production)
        stattest = get_stattest(reference, production, ColumnType.Text, None)
        return bool(stattest(reference, production, ColumnType.Text, None).drifted)
    method = embedding_drift_methods.model(bootstrap=len(trial.reference) < 1000)
    return bool(method(pd.DataFrame(trial.production), pd.DataFrame(trial.reference))[1])


if __name__ == "__main__":
    data_drift_utils.roc_auc_random_classifier_percentile = cache_by_labels(
        data_drift_utils.roc_auc_random_classifier_percentile
    )
    embedding_drift_methods.calc_roc_auc_random = cache_by_labels(embedding_drift_methods.calc_roc_auc_random)
    trials = generate_trials(sys.argv[1], Path(sys.argv[2]))
    json.dump([trial.describe() | {"is_alert": detect_drift(trial)} for trial in trials], sys.stdout)
