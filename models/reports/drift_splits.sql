-- One row per monitor and candidate validation split.
-- depends_on: {{ ref("drift_features") }}
select * from {{ ref("int_drift__splits") }}
