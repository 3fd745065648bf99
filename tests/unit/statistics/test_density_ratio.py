"""Density ratios on seeded samples whose true ratio is known."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from driftline.statistics.classifier import ClassifierDataset, DomainClassifier
from driftline.statistics.density_ratio import MAX_WEIGHT, estimate_density_ratios, fit_calibration


def sample_dataset(reference_count, production_count, shift=0, copy_count=1, decimals=9, seed=0):
    generator = np.random.default_rng(seed)
    reference, production = (
        generator.normal([mean, 0], size=(count, 2)).round(decimals).repeat(copy_count, axis=0)
        for count, mean in ((reference_count, 0), (production_count, shift))
    )
    return ClassifierDataset.from_sides(reference, production, np.zeros(2, bool))


def test_ratios_reweight_the_reference_to_production():
    dataset = sample_dataset(20_000, 5000, shift=1)
    reference_ratios, production_ratios = estimate_density_ratios(dataset)
    assert len(production_ratios) == 5000
    assert reference_ratios.mean() == pytest.approx(1, abs=0.05)
    assert np.average(dataset.values[:20_000], axis=0, weights=reference_ratios) == pytest.approx(
        [1, 0], abs=0.1
    )


@pytest.mark.parametrize("options", [{}, {"copy_count": 3}, {"decimals": 1}, {"decimals": 0}], ids=str)
def test_ratios_are_one_without_a_shift(options):
    datasets = [sample_dataset(400, 100, seed=seed, **options) for seed in range(10)]
    assert sum((np.concatenate(estimate_density_ratios(dataset)) == 1).all() for dataset in datasets) >= 9


def test_ratios_exceed_the_clip_where_the_sides_do_not_overlap():
    _, production_ratios = estimate_density_ratios(sample_dataset(2000, 500, shift=10))
    assert np.isfinite(production_ratios).all()
    assert (production_ratios > MAX_WEIGHT).mean() > 0.9


def test_calibration_matches_logistic_regression():
    classifier = DomainClassifier(sample_dataset(800, 200, shift=1))
    model = LogisticRegression(tol=1e-8).fit(
        classifier.get_scores()[:, None], classifier.dataset.is_production
    )
    expected = (model.intercept_[0] + np.log(4), model.coef_[0, 0])
    assert fit_calibration(classifier) == pytest.approx(expected, abs=1e-3)
