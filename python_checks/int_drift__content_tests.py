"""One row per text or embedding and window: a classifier's score of its content."""

from driftline.steps.content import run_content_tests


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__features")
    return run_content_tests(session, dbt.ref("stg_drift__stored_alerts"))
