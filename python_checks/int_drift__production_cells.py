"""One row per feature, segment, time bucket and cell of production. Buckets add up into windows."""

from driftline.runtime.scans import run_scans
from driftline.sql.cells import define_production_cells


def model(dbt, session):
    dbt.config(materialized="drift_work")
    cells = dbt.ref("int_drift__reference_cells").filter("cell is not null and low is not null")
    ranges = {row[0]: row[1:] for row in cells.aggregate("feature_id, min(low), max(high)").fetchall()}
    return run_scans(session, define_production_cells(ranges), session.due_monitors)
