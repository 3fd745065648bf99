"""Driftline's false positive rate on independent draws of continuous, discrete and sparse columns."""

import numpy as np
import pandas as pd
from console import report_progress
from dbt_runs import build_weekly_monitor
from embedded_runs import run_monitors
from peers.job import TIME_COLUMN

START = pd.Timestamp("2024-01-01")
WEEK = pd.Timedelta(weeks=1)
REFERENCE_WEEKS, PRODUCTION_WEEKS = 12, 26
# By rows in a window, the number of independent references.
DRAW_COUNTS = {100: 8, 2_000: 8, 50_000: 2}


def draw_rows(
    generator: np.random.Generator, week_rows: int, first_week: int, week_count: int
) -> pd.DataFrame:
    """Return independent rows, spread evenly over the weeks."""
    size = week_rows * week_count
    is_set = generator.random((3, size))
    columns = {
        TIME_COLUMN: (START + WEEK * (first_week + np.arange(size) / week_rows)).astype("datetime64[us]"),
        "normal": generator.normal(size=size),
        "skewed": generator.lognormal(size=size),
        "count": generator.poisson(3, size),
        "age": generator.integers(18, 90, size),
        "sparse": generator.lognormal(size=size) * (is_set[0] < 0.05),
        "flag": is_set[1] < 0.005,
        "often_missing": np.where(is_set[2] < 0.1, np.nan, generator.normal(size=size)),
        "city": generator.choice(list("abcdefgh"), size),
        "product": np.minimum(generator.zipf(1.5, size), 500).astype(str),
    }
    return pd.DataFrame(columns)


def measure_false_positive_rates() -> pd.DataFrame:
    """Return the share of windows with any alert, by window size and kind of reference."""
    table = []
    for week_rows, draw_count in DRAW_COUNTS.items():
        report_progress(f"Independent draws of {week_rows:,} rows a week")
        tables, monitors = {}, {}
        for index in range(draw_count):
            generator, name = np.random.default_rng([week_rows, index]), f"draw_{index}"
            reference = draw_rows(generator, week_rows, -REFERENCE_WEEKS, REFERENCE_WEEKS)
            tables[f"{name}_r"] = reference.drop(columns=TIME_COLUMN) if index % 2 else reference
            tables[f"{name}_p"] = draw_rows(generator, week_rows, 0, PRODUCTION_WEEKS)
            monitors[name] = build_weekly_monitor(f"{name}_r", f"{name}_p", str(START))
        alert = run_monitors(monitors, START + PRODUCTION_WEEKS * WEEK, tables).read_report("drift_summary")[
            "alert"
        ]
        table.append(
            {
                "Rows a window": f"{week_rows:,}",
                "Windows": alert.count(),
                "With any alert": f"{alert.sum()} ({alert.mean():.1%})",
            }
        )
    return pd.DataFrame(table)
