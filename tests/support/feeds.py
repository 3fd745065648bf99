"""Production feeds for tests of sequences of runs."""

import numpy as np
import pandas as pd

DAILY = {"time_column": "day", "window": "1 day", "min_rows": 1, "adversarial": False}
ONE_TO_FOUR = {"x": [1, 2, 3, 4]}


def get_day(number):
    """Return a day of March 2024."""
    return pd.Timestamp("2024-02-29") + pd.Timedelta(days=number)


def make_feed(values_by_day):
    rows = [(get_day(number), x) for number, values in values_by_day.items() for x in values]
    return pd.DataFrame(rows, columns=["day", "x"])


def read_scores(project, monitor):
    """Return the score of `x` by day of March, with -1 for none."""
    rows = project.read_report("drift_features")
    rows = rows[(rows["monitor"] == monitor) & (rows["feature"] == "x")]
    return dict(zip((rows["window_start"] - get_day(0)).dt.days, rows["drift_score"].fillna(-1), strict=True))


def draw_rows(rng, days):
    x = rng.normal(size=len(days)) + 2 * np.isin(days // 1, [3, 4, 5, 8])
    return pd.DataFrame(
        {
            "day": get_day(0) + pd.to_timedelta(days, "D"),
            "key": rng.permutation(len(days)),
            "x": x,
            "shop": rng.choice(["a", "b"], len(days)),
            "guess": x,
            "truth": x + rng.normal(size=len(days)),
        }
    )


def load_full_monitors(project, seeds):
    """Load monitors with every option on. Also return their rows, each with the first run that sees it."""
    monitors, arrivals = {}, {}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        days = rng.uniform(1, 10, 900)
        is_late = np.isin(days // 1, rng.choice(10, 3)) & (rng.random(900) < 0.7)
        arrivals[f"m{seed}_p"] = (
            draw_rows(rng, days),
            np.minimum(3, days // 3 + is_late * rng.integers(1, 4, 900)),
        )
        settings = {
            "time_column": "day",
            "window": f"{seed % 3 + 1} days",
            "start": "2024-03-01",
            "min_rows": 20,
        }
        settings |= {"exclude": ["key", "guess", "truth"], "adversarial": seed == 0, "segments": ["shop"]}
        settings |= {"prediction_column": "guess", "target_column": "truth"}
        if seed == 0:
            settings |= {"id_column": "key", "splits": ["random"], "every": "3 days"}
        sides = draw_rows(rng, rng.uniform(-60, -20, 1500)), draw_rows(rng, days)
        monitors |= project.load_monitors({f"m{seed}": (*sides, settings)})
    return monitors, arrivals


def load_arrivals(project, arrivals, run_number=3):
    """Load the rows that have arrived by a run."""
    project.load(**{name: rows[first_run <= run_number] for name, (rows, first_run) in arrivals.items()})
