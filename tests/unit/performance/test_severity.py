"""How severe a worse metric is."""

import math

import pytest

from driftline.performance.metric_assessment import Breach, MetricAssessment
from driftline.statistics.metrics import METRICS_BY_NAME


@pytest.mark.parametrize(
    ("error", "is_lasting", "is_brief", "expected"),
    [
        (5, True, True, "warning"),
        (20, False, True, "critical"),
        (5, False, False, "critical"),
        (2, True, False, "critical"),
        (2, False, False, "warning"),
    ],
)
def test_a_harm_of_a_few_days_is_critical_only_if_it_is_extreme(error, is_lasting, is_brief, expected):
    assessment = MetricAssessment(
        METRICS_BY_NAME["mae"],
        *(1, error, error, 100, 100, math.nan, math.nan, math.nan),
        floor=0.1,
        has_labels=True,
        uses_estimate=False,
        threshold=1.3,
        harm=Breach("realized", error, 1.3, is_lasting=is_lasting),
        is_brief=is_brief,
    )
    assert assessment.severity == expected
