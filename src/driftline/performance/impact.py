"""Ranks a window's features by the harm that their drift is expected to do."""

from dataclasses import dataclass

from driftline.performance.estimates import WindowEstimator
from driftline.performance.metric_assessment import MetricAssessment

# A feature is harmless if its part of the change is under this share of the smallest harm that matters.
HARMLESS_SHARE = 0.5
# With more of its values beyond the reference's than this, a feature cannot be called harmless.
MAX_UNSEEN_SHARE = 0.1


@dataclass(frozen=True)
class FeatureImpact:
    """`expected_change` is in the unit of the headline metric. `is_harmless` is None if it cannot be told."""

    feature: str
    expected_change: float
    is_harmless: bool | None


def rank_features(estimator: WindowEstimator, headline: MetricAssessment) -> list[FeatureImpact]:
    """Return the features, the most harmful first."""
    if not (features := estimator.estimator.features):
        return []
    model, values = estimator.estimator.additive_model, estimator.rows.features
    changes, unseen_shares = model.attribute_change(values).tolist(), model.compute_unseen_shares(values)
    impacts = []
    for feature, change, unseen_share in zip(features, changes, unseen_shares, strict=True):
        is_harmful = headline.metric.compute_harm(change, 0) > HARMLESS_SHARE * headline.floor
        is_known = is_harmful or unseen_share <= MAX_UNSEEN_SHARE
        impacts.append(FeatureImpact(feature.name, change, not is_harmful if is_known else None))
    return sorted(
        impacts, key=lambda each: (-headline.metric.compute_harm(each.expected_change, 0), each.feature)
    )
