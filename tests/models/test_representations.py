"""Equal values give a score of 0 however each side stores them, and a fault shows in every representation."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from representations import CATEGORICAL_KINDS, CONTAINERS, DTYPES, draw_table, draw_values

import driftline

NAMES = list(CONTAINERS)
# Each container is the reference once and production once, in every ring.
RINGS = {1: pytest.mark.ci, 5: pytest.mark.slow, -1: pytest.mark.slow}
PAIRS = [
    pytest.param(name, NAMES[(index + offset) % len(NAMES)], marks=mark)
    for offset, mark in RINGS.items()
    for index, name in enumerate(NAMES)
]


def assert_same_values_score_zero(directory, seed, reference, production, copy_count):
    rng = np.random.default_rng(seed)
    columns = {
        (kind, f"{kind}{copy}"): draw_values(rng, kind) for kind in DTYPES for copy in range(copy_count)
    }
    features = {name: "categorical" for kind, name in columns if kind in CATEGORICAL_KINDS}
    tables = [draw_table(rng, columns) for _ in range(2)]
    report = driftline.compare(
        CONTAINERS[reference](tables[0], directory / "reference"),
        CONTAINERS[production](tables[1], directory / "production"),
        features=features | {"*": None},
        adversarial=False,
    )
    scores = report.features.set_index("feature")["drift_score"]
    differing = {
        name: (
            scores.get(name),
            *(str(table[name].type) for table in tables),
            tables[0][name][0],
            tables[1][name][0],
        )
        for _, name in columns
        if scores.get(name) != 0
    }
    assert differing == {}
    assert report.alerts.empty


@pytest.mark.parametrize(("reference", "production"), PAIRS)
def test_the_same_values_in_two_containers_score_zero(tmp_path, reference, production):
    seed = [NAMES.index(reference), NAMES.index(production)]
    assert_same_values_score_zero(tmp_path, seed, reference, production, copy_count=1)


def test_the_same_values_in_two_dtypes_score_zero(tmp_path):
    assert_same_values_score_zero(tmp_path, 0, "arrow", "arrow", copy_count=6)


def test_a_fault_alerts_and_a_change_of_type_does_not():
    rng = np.random.default_rng(0)
    numbers, flags = rng.uniform(50, 90, 300).round(2), rng.random(300) < 0.5
    durations, payloads = pd.to_timedelta(numbers, "s"), [{"amount": number} for number in numbers]
    reference = pd.DataFrame(
        {
            "wait": durations,
            "weight": [f"{number} kg" for number in numbers],
            "code": np.where(flags, "007", "012"),
            "text_flag": flags.astype(str),
            "category_flag": pd.Categorical(flags.astype(int)),
            "payload": [{"amount": "unknown"}, *payloads[1:]],
        }
    )
    production = pl.DataFrame(
        {
            "wait": durations * 10,
            "weight": [f"{number * 1000} kg" for number in numbers],
            "code": np.where(flags, 7, 12),
            "text_flag": flags,
            "category_flag": flags,
            "payload": payloads,
        }
    )
    report = driftline.compare(reference, production, features=["*", "payload.amount"], adversarial=False)
    features = report.features.set_index("feature")
    assert features["drift_score"].to_dict() == pytest.approx(
        {"wait": 1, "weight": 1, "code": 1, "text_flag": 0, "category_flag": 0, "payload.amount": 0}, abs=0.01
    )
    assert set(report.alerts["feature"].dropna()) == {"wait", "weight", "code"}
    assert set(features.loc[["wait", "weight", "payload.amount"], "feature_type"]) == {"numeric"}
