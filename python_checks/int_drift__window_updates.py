"""One row per stored window whose scores stay while its labels or fingerprints are updated."""

from driftline.steps.windows import list_window_updates


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__windows")
    return list_window_updates(session)
