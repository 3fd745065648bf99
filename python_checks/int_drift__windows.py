"""One row per monitor and window that this run computes."""

from driftline.steps.windows import plan_run_windows


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return plan_run_windows(
        session, dbt.ref("int_drift__reference_totals"), dbt.ref("int_drift__bucket_totals")
    )
