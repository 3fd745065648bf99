"""One row per monitor and sampled reference row, with one number per column.

The first few thousand also have traits of their text values, and the codes of class labels.
"""

from driftline.steps.summaries import sample_reference


def model(dbt, session):
    dbt.config(materialized="drift_work")
    dbt.ref("int_drift__windows")
    return sample_reference(session)
