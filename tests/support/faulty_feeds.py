"""A daily feed in March 2024 in which every day is like the reference, except for planted faults."""

import numpy as np
import pandas as pd
from feeds import get_day

SETTINGS = {"time_column": "day", "window": "1 day", "adversarial": False, "min_rows": 20}
ROWS_PER_DAY = 400


def make_day(number=None, row_count=ROWS_PER_DAY, missing=0.0, shift=0.0, region=None):
    """Return one day's rows. The share `missing` of `price` is NULL, in one region if that is given."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "price": rng.normal(50, 10, row_count),
            "quantity": rng.normal(5, 1, row_count),
            "region": np.resize(["north", "south", "east", "west"], row_count),
        }
    )
    is_affected = rows["region"] == region if region else np.ones(row_count, bool)
    rows.loc[is_affected, "price"] += shift
    rows.loc[is_affected & (rng.random(row_count) < missing), "price"] = None
    return rows if number is None else rows.assign(day=get_day(number))


def make_days(last_day, faults):
    """Return the days from 1 to `last_day`. `faults` maps a day to the arguments of `make_day`."""
    return pd.concat([make_day(number, **faults.get(number, {})) for number in range(1, last_day + 1)])


def run_through_day(project, last_day, faults, *arguments, settings=None, **options):
    """Run the monitor `sales` on the morning after `last_day`."""
    monitors = project.load_monitors({"sales": (make_day(), make_days(last_day, faults))}, **SETTINGS)
    monitors["sales"] |= settings or {}
    return project.run(monitors, *arguments, as_of=str(get_day(last_day + 1)), **options)
