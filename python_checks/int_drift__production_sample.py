"""One row per monitor and sampled production row: about 5,000 a bucket, and fewer in the history."""

from driftline.runtime.scans import run_scans
from driftline.sql.samples import PRODUCTION_SAMPLE


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__features")
    monitors = [monitor for monitor in session.due_monitors if monitor.features]
    return run_scans(session, PRODUCTION_SAMPLE, monitors)
