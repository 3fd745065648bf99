"""One row per check and per alert in this run's windows."""

from driftline.steps.findings import gather_findings


def model(dbt, session):
    dbt.config(materialized="drift_work")
    return gather_findings(
        session,
        dbt.ref("int_drift__signals"),
        dbt.ref("int_drift__segments"),
        dbt.ref("int_drift__adversarial"),
        dbt.ref("int_drift__performance"),
        dbt.ref("stg_drift__stored_alerts"),
        dbt.ref("int_drift__reference_sample"),
        dbt.ref("int_drift__production_sample"),
    )
