"""One row per feature, segment and cell of the reference: its ECDF or its category counts."""

from driftline.steps.summaries import count_reference_cells


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__features")
    return count_reference_cells(session)
