"""Logs of 200 rows a day, in which `x` and `y` are standard normal. Day 1 is 1 March 2024."""

import numpy as np
import pandas as pd
from feeds import get_day

TIMED = {"time_column": "day", "window": "1 day", "adversarial": False}
ROLLING = TIMED | {"reference": {"previous": "7 days"}}


def make_log(first_day, last_day, row_count=200, seed=0, **constants):
    numbers = np.repeat(np.arange(first_day, last_day + 1), row_count)
    rng = np.random.default_rng([seed, first_day + 1000, row_count])
    days = get_day(0) + pd.to_timedelta(numbers, "D")
    return pd.DataFrame(
        {"day": days, "x": rng.normal(size=len(days)), "y": rng.normal(size=len(days))} | constants
    )


def change_days(log, first_day, last_day, **changes):
    """Return the log with each named column mapped by its function on these days."""
    is_changed = log["day"].between(get_day(first_day), get_day(last_day))
    return log.assign(
        **{name: log[name].where(~is_changed, change(log[name])) for name, change in changes.items()}
    )


def scale_values(values):
    return values * 1000


def erase_values(values):
    return values * np.nan


def fill_placeholder(values):
    return values * 0 - 999


def run_after(project, monitors, day, **variables):
    """Run the monitors once `day` has ended."""
    return project.run(monitors, as_of=str(get_day(day + 1)), **variables)


def read_rows(project, table, monitor):
    """Return the rows of a monitor and of its versions."""
    return project.query(
        f"from main_drift.drift_{table} where split_part(monitor, '/', 1) = '{monitor}' order by all"
    )


def read_health(project, monitor):
    return read_rows(project, "latest", monitor.partition("/")[0]).set_index("monitor").loc[monitor]


def list_alert_days(project, monitor):
    alerts = read_rows(project, "alerts", monitor).query("severity != 'info'")
    return sorted(set((alerts["window_end"] - get_day(1)).dt.days))


REFERENCE = make_log(-55, 0, seed=1)
