-- One row per monitor and column of the monitor's last run.
-- depends_on: {{ ref("stg_drift__relations") }}
with
    checked as (
        select distinct monitor, lower(feature) as feature
        from ({{ driftline.select_stored("drift_features", "status = 'ok'", ["monitor", "feature"]) }})
    )

select stored.*, coalesce(stored.was_checked, false) or checked.feature is not null as has_had_verdict
from ({{ driftline.select_stored("drift_columns") }}) as stored
left join checked on checked.monitor = stored.monitor and checked.feature = lower(stored.column_name)
