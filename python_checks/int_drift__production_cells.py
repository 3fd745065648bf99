"""One row per feature, segment, time bucket and cell of production. Buckets add up into windows."""

from driftline.steps.summaries import count_production_cells


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return count_production_cells(session, dbt.ref("int_drift__reference_cells"))
