-- One row per monitor and column that `drift_redact` has named. Later runs keep these columns masked.
-- depends_on: {{ ref("stg_drift__relations") }}
{{ driftline.select_run_rows("list_redactions") }}
