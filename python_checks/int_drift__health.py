"""One row per monitor and serving version: its health, from its incidents and its newest window's checks."""

from driftline.steps.health import decide_health


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__incidents")
    return decide_health(
        session,
        session.open_report("drift_latest"),
        dbt.ref("drift_performance"),
        dbt.ref("int_drift__performance"),
        dbt.ref("int_drift__windows"),
    )
