"""One row per monitor and segment, from either side. A segment of a redacted column has an alias."""

from driftline.runtime.scans import run_scans
from driftline.sql.segments import define_segments


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__windows")
    return run_scans(session, define_segments(session.aliases.render_alias), session.due_monitors)
