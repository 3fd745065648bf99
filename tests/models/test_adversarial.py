"""Adversarial validation on data whose answer is known."""

import numpy as np
import pandas as pd
import pytest
from project import assert_same_reports
from scipy.stats import norm

rng = np.random.default_rng(2)


def draw_normal(size, columns="xyz", **extra):
    return pd.DataFrame({name: rng.normal(size=size) for name in columns} | extra)


def draw_correlated(rho):
    rows = draw_normal(3000, "xyabcdefghijklmn")
    return rows.assign(y=rho * rows["x"] + np.sqrt(1 - rho**2) * rows["y"])


def draw_entities(first):
    return draw_normal(400, customer=np.arange(first, first + 400)).loc[np.repeat(np.arange(400), 5)]


def draw_labels(count):
    return draw_normal(4000, label=rng.integers(count, size=4000).astype(str))


def draw_flags(share):
    return pd.DataFrame({"a": (rng.random(40_000) < share) * 1, "b": rng.integers(2, size=40_000)})


def draw_duplicated_columns(shift):
    return draw_normal(2000).assign(x=lambda rows: rows["x"] + shift, y=lambda rows: rows["x"])


HUNDRED = draw_normal(100)
DECLARED = {"features": ["x", "label"]}
PAIRS = {
    "counter": (draw_normal(3000, serial=np.arange(3000)), draw_normal(2000, serial=np.arange(3000, 5000))),
    "declared_counter": (
        draw_normal(900, serial=np.arange(900)),
        draw_normal(900, serial=np.arange(900, 1800)),
        {"features": ["x", "serial"]},
    ),
    "copy": (HUNDRED, HUNDRED),
    "flags": (draw_flags(0.2), draw_flags(0.8)),
    "entities": (draw_entities(0), draw_entities(400), {"entity_column": "customer"}),
    "labels": (draw_labels(300), draw_labels(300), DECLARED),
    "many_labels": (draw_labels(50_000), draw_labels(50_000), DECLARED),
    "twins": (draw_duplicated_columns(0), draw_duplicated_columns(2)),
    "correlation": (draw_correlated(0.9), draw_correlated(-0.9)),
    "shifted": (draw_normal(30_000), draw_normal(30_000).assign(x=lambda rows: rows["x"] + 1)),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    shared_project.run(shared_project.load_monitors(PAIRS))
    return {name: table.set_index("monitor") for name, table in shared_project.read_reports().items()}


@pytest.mark.parametrize(
    ("name", "auc", "tolerance"),
    [
        ("counter", 0.5, 0.03),
        ("copy", 0.5, 0.01),
        ("flags", 0.8, 0.02),
        ("entities", 0.5, 0.08),
        ("labels", 0.5, 0.03),
        ("many_labels", 0.5, 0.03),
        ("shifted", norm.cdf(1 / np.sqrt(2)), 0.02),
    ],
)
def test_auc(reports, name, auc, tolerance):
    row = reports["drift_summary"].loc[name]
    assert row["adversarial_auc"] == pytest.approx(auc, abs=tolerance)
    assert row["adversarial_auc_low"] < row["adversarial_auc"] < row["adversarial_auc_high"]
    assert row["adversarial_shift_detected"] == row["alert"] == (auc > 0.7)


def test_a_counter_is_left_out_or_named_as_an_artefact(reports):
    columns = reports["drift_columns"].loc["counter"].set_index("column_name")
    assert columns.loc["serial", "reason"].startswith("identifier")
    summary = reports["drift_summary"].loc["declared_counter"]
    assert (
        summary["adversarial_auc"] > 0.99 and summary["auc_without_artefacts"] < 0.56 and not summary["alert"]
    )
    assert (
        reports["drift_drivers"].loc["declared_counter"].set_index("feature").loc["serial", "cause"]
        == "identifier"
    )


def test_twin_columns_both_show_their_own_auc(reports):
    drivers = reports["drift_drivers"].loc["twins"].set_index("feature")
    assert drivers["feature_auc"].tolist() == pytest.approx([norm.cdf(np.sqrt(2))] * 2 + [0.5], abs=0.03)
    assert drivers["cause"].fillna("").tolist() == ["population_change", "population_change", ""]


def test_a_change_of_correlation_alone_is_caught(reports):
    assert reports["drift_features"].loc["correlation", "drift_score"].max() < 0.05
    assert reports["drift_summary"].loc["correlation", "adversarial_auc"] > 0.85
    top = reports["drift_drivers"].loc["correlation"].query("importance_rank <= 2")
    assert top[["feature", "cause"]].to_numpy().tolist() == [["x", "interaction"], ["y", "interaction"]]
    assert reports["drift_alerts"].loc[["correlation"], "kind"].tolist() == ["adversarial", "relationship"]


def test_row_order_and_threads_change_nothing(reports, project):
    names = ["counter", "flags", "entities", "labels", "shifted"]
    shuffled = {
        name: (*(side.sample(frac=1, random_state=3) for side in PAIRS[name][:2]), *PAIRS[name][2:])
        for name in names
    }
    project.query("set threads = 4")
    project.run(project.load_monitors(shuffled))
    again = project.read_reports()
    assert_same_reports(
        again, {name: table[table.index.isin(names)].reset_index() for name, table in reports.items()}
    )


@pytest.mark.slow
def test_a_planted_driver_ranks_first(project):
    """A hundred daily windows, each with one feature moved by half a deviation or with its labels tilted."""
    names = [*"abcdefg", "label"]
    planted = rng.choice(names, 100)

    def draw_day(size, moved):
        rows = draw_normal(
            size,
            names[:-1],
            label=rng.choice(list("pqrs"), size, p=[0.5, 0.2, 0.2, 0.1] if moved == "label" else None),
        )
        return rows.assign(**{moved: rows[moved] + 0.5}) if moved in names[:-1] else rows

    days = pd.date_range(end="2024-03-31", periods=100)
    production = pd.concat(
        draw_day(500, moved).assign(at=at) for at, moved in zip(days, planted, strict=True)
    )
    settings = {"time_column": "at", "window": "1 day", "start": str(days[0])}
    project.run(project.load_monitors({"trials": (draw_day(5000, None), production, settings)}))
    first = project.read_report("drift_drivers").query("importance_rank == 1")
    assert (first["feature"].to_numpy() == planted).sum() >= 95
