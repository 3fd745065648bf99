"""One row per monitor and segment, from either side. A segment of a redacted column has an alias."""

from driftline.steps.summaries import scan_segments


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__windows")
    return scan_segments(session)
