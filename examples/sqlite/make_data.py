"""Write made-up train.parquet and predictions.db to the current folder.

The log covers the ten days before today. On the last two, income arrives in thousands.
"""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

ROWS_A_DAY = 300
DAYS = 10


def applications(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "income": rng.lognormal(10.8, 0.5, rows).round(2),
            "age": rng.integers(18, 80, rows),
            "channel": rng.choice(["web", "branch", "broker"], rows, p=[0.6, 0.3, 0.1]),
        }
    )


def with_score(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(score=1 / (1 + rows["income"] * rows["age"] / 500_000))


def main() -> None:
    rng = np.random.default_rng(0)
    log = applications(ROWS_A_DAY * DAYS, rng)
    today = pd.Timestamp.now("UTC").normalize().tz_localize(None)
    times = today - pd.to_timedelta(rng.uniform(0, DAYS, len(log)), unit="D")
    log.loc[times >= today - pd.Timedelta(days=2), "income"] /= 1000
    log["predicted_at"] = times.strftime("%Y-%m-%dT%H:%M:%S.%f")
    with closing(sqlite3.connect("predictions.db")) as connection:
        with_score(log).to_sql("predictions", connection, index=False)
    with_score(applications(5_000, rng)).to_parquet("train.parquet")


if __name__ == "__main__":
    main()
