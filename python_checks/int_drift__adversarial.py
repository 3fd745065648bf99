"""One row per monitor, window and feature that the classifier saw, with the classifier's AUC."""

from driftline.steps.adversarial import validate_windows


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return validate_windows(
        session,
        dbt.ref("int_drift__reference_sample"),
        dbt.ref("int_drift__production_sample"),
        dbt.ref("stg_drift__stored_alerts"),
    )
