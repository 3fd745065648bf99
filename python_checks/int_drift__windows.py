"""One row per monitor and window that this run computes."""

from driftline.steps.windows import plan_run_windows


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__monitors")
    return plan_run_windows(session)
