"""One row per monitor, window and feature that the classifier saw: its rank and cause."""

from driftline.steps.adversarial import diagnose_drivers


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return diagnose_drivers(dbt.ref("int_drift__adversarial"), dbt.ref("int_drift__signals"))
