"""Seeded properties: every score against scipy or pandas, through the real models."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from driftline.steps import ks_tests

SIZES = {
    "tiny": (7, 5),
    "exact": (900, 400),
    "edge": (10_000, 10_001),
    "lopsided": (60_000, 300),
    "large": (80_000, 50_000),
}
SHAPES = {
    "normal": lambda rng, n, shift: rng.normal(shift, 1, n),
    "ties": lambda rng, n, shift: rng.poisson(3 + shift, n) * 1.0,
    "rounded": lambda rng, n, shift: rng.normal(shift, 1, n).round(3),
    "heavy_tail": lambda rng, n, shift: rng.standard_cauchy(n) + shift,
    "clusters": lambda rng, n, shift: rng.choice([-5e3, 1, 1e6], n) + rng.normal(shift, 1, n) * 1e-7,
    "many_clusters": lambda rng, n, shift: rng.integers(0, 300, n) ** 2 + rng.normal(shift, 1, n) * 1e-7,
    "tied_clusters": lambda rng, n, shift: (
        rng.integers(1, 30, n) * 1e3 + rng.normal(shift, 1, n).round(1) * 1e-6
    ),
    "twenty_orders": lambda rng, n, shift: rng.choice([-1, 1], n) * 10 ** rng.uniform(-10 + shift, 10, n),
    "mostly_zero": lambda rng, n, shift: (rng.random(n) < 0.1) * rng.lognormal(shift, 2, n) + 2,
    "far_from_zero": lambda rng, n, shift: 1e12 + rng.normal(shift, 1, n),
    "gappy": lambda rng, n, shift: np.where(np.arange(n) % 5 == 1, np.nan, rng.exponential(1 + shift, n)),
}
SHIFTS = [0, 0.03, 3]


def draw_rows(rng, size, is_shifted):
    columns = {}
    for i, shift in enumerate(SHIFTS):
        shift *= is_shifted
        columns |= {f"{name}_{i}": shape(rng, size, shift) for name, shape in SHAPES.items()}
        labels = np.minimum(rng.zipf(1.5 + shift / 3, size), 400).astype(str)
        columns[f"label_{i}"] = np.where(rng.random(size) < 0.05, None, labels)
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def results(shared_project):
    rng = np.random.default_rng(1)
    pairs = {name: (draw_rows(rng, n, False), draw_rows(rng, m, True)) for name, (n, m) in SIZES.items()}
    declared = {name: "categorical" if name.startswith("label") else "numeric" for name in pairs["tiny"][0]}
    monitors = shared_project.load_monitors(pairs, features=declared, adversarial=False, min_rows=1)

    # Overlapping windows and segments are added up from the same summaries.
    reference, production = draw_rows(rng, 12_000, False), draw_rows(rng, 6000, True)
    for side in (reference, production):
        side["region"] = rng.choice(["north", "south", None], len(side))
    production["at"] = pd.Timestamp("2024-03-26") + pd.to_timedelta(rng.uniform(0, 6, 6000), "D")
    settings = {
        "time_column": "at",
        "window": "3 days",
        "segments": ["region"],
        "features": declared,
        "adversarial": False,
    }
    monitors |= shared_project.load_monitors({"rolling": (reference, production, settings)})
    shared_project.run(monitors)
    return pairs | {"rolling": (reference, production)}, shared_project.read_reports()


def assert_matches_scipy(row, reference, production):
    a, b = reference[row.feature], production[row.feature]
    if row.feature_type == "categorical":
        p, q = (side.fillna("<missing>").value_counts(normalize=True) for side in (a, b))
        p, q = p.align(q, fill_value=0)
        assert row.drift_score == pytest.approx((p - q).abs().sum() / 2, abs=1e-12), row
        assert row.js_distance == pytest.approx(jensenshannon(p, q, base=2), abs=1e-9), row
        assert (row.new_categories, row.vanished_categories) == (
            len(set(b.dropna()) - set(a)),
            len(set(a.dropna()) - set(b)),
        )
        return
    a, b = a.dropna(), b.dropna()
    test = stats.ks_2samp(a, b)
    assert row.drift_score == pytest.approx(test.statistic, abs=1e-12), row
    assert row.p_value == pytest.approx(test.pvalue, rel=1e-6, abs=1e-250), row
    assert row.drift_detected == (test.pvalue < 0.05), row
    assert row.wasserstein_distance == pytest.approx(
        stats.wasserstein_distance(a, b), rel=0.01, abs=0.001 * a.std()
    ), row


@pytest.mark.parametrize("size", SIZES)
def test_scores_match_scipy_and_pandas(results, size):
    pairs, reports = results
    rows = reports["drift_features"].query("monitor == @size")
    assert len(rows) == pairs[size][0].shape[1]
    for row in rows.itertuples():
        assert_matches_scipy(row, *pairs[size])


def test_rolling_windows_and_segments_match_too(results):
    pairs, reports = results
    reference, production = pairs["rolling"]
    rows = reports["drift_features"].query("monitor == 'rolling'")
    segments = reports["drift_segments"].query("window_end.dt.day == 30")
    assert (rows["window_end"].nunique(), len(segments)) == (6, 3 * len(SHIFTS) * (len(SHAPES) + 1))
    for row in rows.itertuples():
        assert_matches_scipy(row, reference, production.query("@row.window_start <= at < @row.window_end"))
    for row in segments.itertuples():
        window = production.query("@row.window_start <= at < @row.window_end")
        value = "" if pd.isna(row.segment_value) else row.segment_value
        assert_matches_scipy(row, *(side[side["region"].fillna("") == value] for side in (reference, window)))


def test_binned_distances_match_the_documented_deciles(results):
    pairs, reports = results
    for row in (
        reports["drift_features"]
        .query("monitor == 'exact' and feature.str.match('ties|mostly_zero_0')")
        .itertuples()
    ):
        ordered = np.sort(pairs["exact"][0][row.feature])
        ranks = [
            ordered.searchsorted(side[row.feature]) + ordered.searchsorted(side[row.feature], "right")
            for side in pairs["exact"]
        ]
        p, q = (
            np.bincount(np.minimum(9, 5 * rank // len(ordered)), minlength=10) / len(rank) for rank in ranks
        )
        assert row.js_distance == pytest.approx(jensenshannon(p, q, base=2), abs=1e-9)
        p, q = np.where(p > 0, p, 1e-4), np.where(q > 0, q, 1e-4)
        assert row.psi == pytest.approx(((q - p) * np.log(q / p)).sum(), abs=1e-9)


def test_tight_clusters_are_cut_into_deciles(results):
    bins = results[1]["drift_distributions"].query("monitor == 'large' and feature == 'clusters_0'")
    assert bins["reference_share"].tolist() == pytest.approx([0.1] * 10, abs=0.002)


def test_hundreds_of_tight_clusters_open_few_values(project):
    rng = np.random.default_rng(2)
    sides = tuple({"x": rng.integers(0, 300, 100_000) * 1e3 + rng.random(100_000) * 1e-5} for _ in range(2))
    with patch.object(ks_tests, "define_inner_gaps", wraps=ks_tests.define_inner_gaps) as spy:
        project.run(project.load_monitors({"m": sides}, adversarial=False))
    [cells], values = spy.call_args.args[0].values(), np.concatenate([side["x"] for side in sides])
    assert 0 < sum(((values >= cell.low) & (values <= cell.high)).sum() for cell in cells) < 5000
