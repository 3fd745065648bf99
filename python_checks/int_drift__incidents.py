"""One row per incident, as of this run."""

from driftline.steps.incident_evidence import EvidenceTables
from driftline.steps.incidents import update_incidents


def model(dbt, session):
    dbt.config(materialized="drift_work")
    tables = EvidenceTables(
        windows=dbt.ref("int_drift__windows"),
        findings=dbt.ref("int_drift__findings"),
        summaries=dbt.ref("int_drift__summaries"),
        stored_alerts=dbt.ref("drift_alerts"),
        stored_checks=dbt.ref("drift_checks"),
        stored_columns=dbt.ref("drift_columns"),
        stored_drivers=dbt.ref("drift_drivers"),
        stored_features=dbt.ref("drift_features"),
        stored_performance=dbt.ref("drift_performance"),
        stored_segment_performance=dbt.ref("drift_segment_performance"),
        stored_segments=dbt.ref("drift_segments"),
        stored_summary=dbt.ref("drift_summary"),
    )
    return update_incidents(session, session.open_report("drift_incidents"), tables)
