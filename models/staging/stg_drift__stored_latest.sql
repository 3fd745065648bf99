-- One row per monitor, as the last run left it in drift_latest.
-- depends_on: {{ ref("stg_drift__relations") }} {{ ref("int_drift__windows") }}
{{ driftline.select_stored("drift_latest") }}
