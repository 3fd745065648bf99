"""One row per incident, as of this run."""

from driftline.steps.incidents import update_incidents


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return update_incidents(session, dbt.ref("stg_drift__stored_incidents"))
