"""One row per numeric feature, segment and window: the exact two-sample Kolmogorov-Smirnov test."""

from driftline.steps.ks_tests import run_ks_tests


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return run_ks_tests(
        session, dbt.ref("int_drift__reference_cells"), dbt.ref("int_drift__production_cells")
    )
