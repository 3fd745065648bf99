"""One row per rolling monitor and period of its log from which its columns are profiled."""

from driftline.steps.baselines import plan_profiled_periods


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return plan_profiled_periods(session, dbt.ref("int_drift__bucket_totals"))
