"""One row per monitor and column: whether it is watched, as what, and how it has changed in production."""

from driftline.steps.features import plan_features


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return plan_features(
        session,
        dbt.ref("int_drift__reference_sample"),
        dbt.ref("int_drift__segments"),
    )
