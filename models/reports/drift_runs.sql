-- One row per run and monitor.
-- depends_on: {{ ref("drift_latest") }}
{{ driftline.select_run_rows("list_outcomes") }}
