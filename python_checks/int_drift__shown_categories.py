"""One row per category that may be shown, of the features that the privacy rule judges value by value."""

from driftline.steps.row_counts import verify_row_counts
from driftline.steps.shown_categories import select_shown_categories


def model(dbt, session):
    dbt.config(materialized="drift_work")
    cells = dbt.ref("int_drift__reference_cells"), dbt.ref("int_drift__production_cells")
    verify_row_counts(session, *cells)
    return select_shown_categories(session, *cells)
