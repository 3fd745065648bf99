-- One row per monitor and reference row. This report alone is a scan, so its rows never leave the engine.
-- depends_on: {{ ref("drift_features") }} {{ ref("int_drift__forests") }}
{{ driftline.get_host().enter_model().select_weights() if execute }}
