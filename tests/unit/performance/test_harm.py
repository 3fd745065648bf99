"""The ordinary range of a metric, by simulation."""

import numpy as np
import pytest

from driftline.performance.harm import HarmSeries, OrdinaryRange

ROW_COUNT = 400


def measure_alert_rate(variation, rise, reference_window_count):
    """Return how often the fourth of four windows alerts. A window's sampling error is 1."""
    rng, deviation, alerts = np.random.default_rng(0), np.hypot(1, variation), []

    def draw_series(count, mean=0.0):
        return HarmSeries(rng.normal(mean * deviation, deviation, count), np.full(count, ROW_COUNT))

    for _ in range(1000):
        reference, preceding = draw_series(reference_window_count), draw_series(8)
        ordinary = OrdinaryRange(0, ROW_COUNT**0.5, 0, 0, 100 * ROW_COUNT, reference, preceding, False)
        alerts.append(ordinary.find_run_length(draw_series(4, rise)) > 0)
    return np.mean(alerts)


@pytest.mark.parametrize(
    ("variation", "window_count", "limit"), [(0, 50, 0.01), (3, 50, 0.01), (3, 10, 0.04), (3, 0, 0.06)]
)
def test_ordinary_windows_rarely_alert(variation, window_count, limit):
    assert measure_alert_rate(variation, 0, window_count) < limit


def test_evidence_accumulates_across_windows():
    # One window alone exceeds three standard deviations with a probability of 31%.
    assert measure_alert_rate(0, 2.5, 0) > 0.4
