"""One row per monitor and sampled reference row, with one number per column.

The first few thousand also have traits of their text values, and the codes of class labels.
"""

from driftline.runtime.scans import run_scans
from driftline.sql.samples import REFERENCE_SAMPLE


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__windows")
    return run_scans(session, REFERENCE_SAMPLE, [each for each in session.monitors if not each.is_total])
