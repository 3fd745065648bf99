"""One row per feature, segment and cell of the reference: its ECDF or its category counts."""

from driftline.runtime.scans import run_scans
from driftline.sql.cells import REFERENCE_CELLS


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__features")
    return run_scans(session, REFERENCE_CELLS, session.due_monitors)
