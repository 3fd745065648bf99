"""One row per valid monitor in this run. It starts the plan."""

from driftline.steps.monitors import plan_monitors


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("stg_drift__relations")
    return plan_monitors(session, dbt.ref("stg_drift__stored_windows"), dbt.ref("stg_drift__stored_columns"))
