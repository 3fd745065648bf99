"""Finds the features whose alerts in one window have one cause, so that they form one incident."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from driftline.alerts import rules
from driftline.alerts.policy import POLICY
from driftline.alerts.samples import MonitorSamples
from driftline.alerts.tracker import AlertTracker
from driftline.findings.alerts import Alert
from driftline.planning.plan import Feature, Window
from driftline.planning.sampling import CLASSIFIER_ROWS
from driftline.statistics.arrays import Floats

BIN_COUNT = 8
# A correlation must also be this many standard errors from 0.
MIN_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class FeatureAlert:
    """A feature's alert in one window, and the tracker of its earlier ones."""

    feature: Feature
    alert: Alert
    tracker: AlertTracker


def link_alerts(samples: MonitorSamples, window: Window, alerts: list[FeatureAlert]) -> list[Alert]:
    """Return the alerts, each with the names of the other features that have its cause."""
    samples = samples.with_baseline(window.baseline)
    sides = (
        samples.reference[:CLASSIFIER_ROWS].values,
        samples.get_window_rows(window)[:CLASSIFIER_ROWS].values,
    )
    scores = np.array(
        [score_rows(each, *(side[:, each.feature.column.index] for side in sides)) for each in alerts]
    )
    # Scores that are constant, as for a fault in every row, have no correlation.
    deviations = scores - scores.sum(axis=1, keepdims=True) / max(scores.shape[1], 1)
    norms = np.linalg.norm(deviations, axis=1)
    correlations = deviations @ deviations.T / np.maximum(np.outer(norms, norms), 1e-6)
    min_correlation = max(POLICY.min_shared_correlation, MIN_STANDARD_ERRORS / max(scores.shape[1], 1) ** 0.5)
    groups = {each.feature.name: {each.feature.name} for each in alerts}
    for (i, first), (j, second) in combinations(enumerate(alerts), 2):
        if correlations[i, j] >= min_correlation or _have_one_onset(first, second, window):
            group = groups[first.feature.name] | groups[second.feature.name]
            groups |= dict.fromkeys(group, group)
    return [_add_related(each, groups) for each in alerts]


def score_rows(alert: FeatureAlert, reference: Floats, window: Floats) -> Floats:
    """Return for each of the window's values the probability that its row is one of those that changed."""
    values = np.append(reference, window)
    if alert.alert.kind in (rule.kind for rule in rules.PRESENCE_RULES):
        values = np.isnan(values).astype(np.float64)
    elif alert.feature.type.is_ordered:
        edges = np.sort(values[~np.isnan(values)])
        edges = edges[np.arange(1, BIN_COUNT) * len(edges) // BIN_COUNT] if len(edges) else edges
        values = np.where(
            np.isnan(values), np.nan, edges.searchsorted(values) + edges.searchsorted(values, "right")
        )
    distinct, codes = np.unique(values, return_inverse=True)
    expected, actual = (
        np.bincount(each, minlength=len(distinct)) / max(len(each), 1)
        for each in np.split(codes, [len(reference)])
    )
    own_codes = codes[len(reference) :]
    scores: Floats = np.maximum(1 - expected[own_codes] / actual[own_codes], 0)
    return scores


def _have_one_onset(first: FeatureAlert, second: FeatureAlert, window: Window) -> bool:
    """Return whether two alerts of one kind follow a passing window, or continue alerts with one cause."""
    open_alerts = first.tracker.list_open_alerts(window) + second.tracker.list_open_alerts(window)
    if not open_alerts:
        volume = first.tracker.volume
        return first.alert.kind == second.alert.kind and bool(volume.sizes[volume.ends < window.end].any())
    names = {first.feature.name, second.feature.name}
    return any(names <= {alert.feature, *alert.related_features} for alert in open_alerts)


def _add_related(alert: FeatureAlert, groups: Mapping[str, set[str]]) -> Alert:
    name = alert.feature.name
    return replace(alert.alert, related_features=tuple(sorted(groups[name] - {name})))
