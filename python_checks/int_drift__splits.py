"""One row per monitor and candidate validation split."""

from driftline.steps.splits import evaluate_splits


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return evaluate_splits(
        session, dbt.ref("int_drift__reference_sample"), dbt.ref("int_drift__production_sample")
    )
