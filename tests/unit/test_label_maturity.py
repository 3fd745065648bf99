"""Which windows are provisional, given the label coverage of a weekly log."""

from types import SimpleNamespace

import numpy as np
import pytest

from driftline.config.settings import parse_settings
from driftline.planning.labels import learn_label_maturity

WEEK, ROW_COUNT = 7 * 86400, 5000


@pytest.mark.parametrize(
    ("coverages", "label_delay", "expected"),
    [
        pytest.param([1, 1, 0.99, 0.4, 0], None, [2, 3, 4], id="filling_up"),
        pytest.param([0.98, 0.975, 0.985, 0.975, 0.5], None, [4], id="a_few_never_arrive"),
        pytest.param([1, 0.99, 0.3, 1], None, [2], id="outage"),
        pytest.param([0.1, 0.1, 0.1], None, [0, 1, 2], id="young_log"),
        pytest.param([0.1, 0.105, 0.095] * 5 + [0.03], None, [15], id="audited_sample"),
        pytest.param([0.1, 0.1, 0.1, 1], "2 weeks", [2], id="declared_delay"),
        pytest.param([0.1, 0.1], 0, [], id="no_delay"),
    ],
)
def test_provisional_windows(coverages, label_delay, expected):
    names = {"reference": "r", "production": "p", "prediction_column": "a", "target_column": "b"}
    ends, labelled = WEEK * np.arange(len(coverages)), np.round(np.array(coverages) * ROW_COUNT)
    volume = SimpleNamespace(
        ends=ends,
        sizes=np.full(len(ends), ROW_COUNT),
        labelled_sizes=labelled,
        schedule=SimpleNamespace(as_of=ends[-1]),
    )
    maturity = learn_label_maturity(parse_settings(names | {"label_delay": label_delay}), volume)
    flags = [
        maturity.is_provisional(end, count, ROW_COUNT) for end, count in zip(ends, labelled, strict=True)
    ]
    assert np.flatnonzero(flags).tolist() == expected
