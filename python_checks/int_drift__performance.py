"""One row per monitor, window, segment and metric, and one per feature with its impact on the metric."""

from driftline.steps.performance import assess_performance


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__features")
    return assess_performance(
        session,
        dbt.ref("int_drift__reference_sample"),
        dbt.ref("int_drift__production_sample"),
        dbt.ref("int_drift__segments"),
        dbt.ref("stg_drift__stored_verdicts"),
    )
