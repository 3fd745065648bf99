"""The Python models that only run scans: each returns the work table that its scans have filled."""

from duckdb import DuckDBPyRelation

from driftline.runtime.run import Run
from driftline.runtime.scans import run_scans
from driftline.sql.cells import REFERENCE_CELLS, define_production_cells
from driftline.sql.samples import PRODUCTION_SAMPLE, REFERENCE_SAMPLE
from driftline.sql.segments import define_segments


def scan_segments(run: Run) -> DuckDBPyRelation:
    """List the segments of both sides."""
    return run_scans(run, define_segments(run.aliases.render_alias), run.due_monitors)


def sample_reference(run: Run) -> DuckDBPyRelation:
    """Sample the reference of each monitor that reads columns."""
    return run_scans(run, REFERENCE_SAMPLE, [monitor for monitor in run.monitors if not monitor.is_total])


def sample_production(run: Run) -> DuckDBPyRelation:
    """Sample each time bucket of production, if a check needs that."""
    return run_scans(
        run, PRODUCTION_SAMPLE, [each for each in run.due_monitors if each.needs_production_sample]
    )


def count_reference_cells(run: Run) -> DuckDBPyRelation:
    """Count the reference's rows in each cell."""
    return run_scans(run, REFERENCE_CELLS, run.due_monitors)


def count_production_cells(run: Run, reference_cells: DuckDBPyRelation) -> DuckDBPyRelation:
    """Count production's rows in each time bucket and cell, and those outside the reference's range."""
    rows = reference_cells.filter("cell is not null").aggregate("feature_id, min(low), max(high)").fetchall()
    ranges = {feature_id: (low, high) for feature_id, low, high in rows if low is not None}
    return run_scans(run, define_production_cells(ranges), run.due_monitors)
