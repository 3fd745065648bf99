"""One row per monitor and sampled production row: about 5,000 from each time bucket that this run needs."""

from driftline.steps.summaries import sample_production


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__features")
    return sample_production(session)
