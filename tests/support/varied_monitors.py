"""Small monitors with a rolling baseline, versions, derived features, a text, an embedding and each task."""

import numpy as np
import pandas as pd
from rich_columns import DERIVED, draw_rich_rows


def draw_versioned_log(row_count=1200):
    """Twelve days, of which the last two have a fault. v2 replaces v1 from the fifth to the eighth."""
    rng = np.random.default_rng(4)
    days = np.arange(row_count) * 12 / row_count
    return pd.DataFrame(
        {
            "at": pd.Timestamp("2024-03-20") + pd.to_timedelta((days * 86400).astype(int), "s"),
            "version": np.where(rng.uniform(4, 8, row_count) < days, "v2", "v1"),
            "x": rng.normal(3 * (days >= 10)),
            "shop": rng.choice(["a", "b"], row_count),
        }
    )


def list_model_pairs():
    """A monitor for each task. The last day's labels are incomplete, and the last two days' are wrong."""
    log, rng = draw_versioned_log(960).drop(columns="version"), np.random.default_rng(5)
    odds = np.exp(rng.normal(0, 2, (len(log), 3)))
    chances = odds / odds.sum(axis=1, keepdims=True)
    classes = (rng.random((len(log), 1)) > chances.cumsum(axis=1)).sum(axis=1)
    classes, is_labelled = (classes + (log.index >= 800)) % 3, (log.index < 880) | (log.index % 4 > 0)
    # "Zebra" sorts before "ant" by code point, and after it in most locales.
    animals, probabilities = np.array(["ant", "Zebra", "it's"]), {f"p{k}": chances[:, k] for k in range(3)}
    tasks = {
        "regression": (
            chances @ [0, 1, 2],
            classes + rng.normal(0, 0.1, len(log)),
            {"metric_limits": {"mae": {"max": 0.8}}},
        ),
        "scores": (chances[:, 0], animals[np.minimum(classes, 1)], {"segments": ["shop"]}),
        "logits": (
            np.log(chances[:, 0]),
            np.where(classes == 0, -1, 1),
            {"positive_class": -1, "decision_threshold": -0.7, "reference": {"previous": "4 days"}},
        ),
        "labels": (chances.argmax(axis=1), classes, {"label_delay": "1 day"}),
        "classes": (
            animals[chances.argmax(axis=1)],
            animals[classes],
            {"probability_columns": dict(zip(animals.tolist(), probabilities, strict=True))},
        ),
    }
    pairs = {}
    for name, (predicted, actual, settings) in tasks.items():
        rows = log.assign(
            predicted=predicted, actual=pd.Series(actual).convert_dtypes().where(is_labelled), **probabilities
        )
        model = {"prediction_column": "predicted", "target_column": "actual", "features": ["x"]}
        pairs[f"model_{name}"] = (
            rows[:640],
            rows if "reference" in settings else rows[640:],
            model | settings,
        )
    return pairs


def load_varied_monitors(project):
    log = draw_versioned_log()
    # With sides of one size the content test takes every row, so the engine's hash does not matter.
    reference, production = draw_rich_rows(1, 300), draw_rich_rows(2, 300, other_topic_share=0.3)
    reference.at[0, "vector"], production.at[0, "vector"] = np.zeros(16), np.full(16, np.nan)
    pairs = {
        "rolling": (
            log,
            log,
            {"reference": {"previous": "4 days"}, "segments": ["shop"], "exclude": ["version"]},
        ),
        "versioned": (log[:900].drop(columns="at"), log, {"version_column": "version"}),
        "retired": (log[:900], log, {"end": "2024-03-25", "features": ["x"]}),
        "rich": (reference, production, {"features": DERIVED}),
    }
    return project.load_monitors(
        pairs | list_model_pairs(), time_column="at", window="1 day", adversarial=False
    )
