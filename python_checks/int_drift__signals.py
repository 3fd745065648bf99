"""One row per feature, segment, window and alert, or one row where there is no alert."""

from driftline.steps.signals import evaluate_signals


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return evaluate_signals(
        session,
        dbt.ref("int_drift__scores"),
        dbt.ref("int_drift__reference_cells"),
        dbt.ref("int_drift__production_cells"),
        dbt.ref("int_drift__shown_categories"),
        dbt.ref("int_drift__reference_sample"),
        dbt.ref("int_drift__production_sample"),
        dbt.ref("int_drift__content_tests"),
        dbt.ref("int_drift__segments"),
        dbt.ref("stg_drift__stored_alerts"),
    )
