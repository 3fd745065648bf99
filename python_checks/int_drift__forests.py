"""One row per monitor whose reference rows get weights. The trees go into the plan."""

from driftline.steps.weights import fit_forests


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return fit_forests(
        session, dbt.ref("int_drift__reference_sample"), dbt.ref("int_drift__production_sample")
    )
