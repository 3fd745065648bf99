-- One row per monitor, window and feature: its part of the expected change in the model's headline metric.
-- depends_on: {{ ref("drift_features") }}
select *
from {{ ref("int_drift__performance") }}
inner join {{ ref("int_drift__windows") }} using (monitor_id, window_id)
where is_stored and feature is not null
