-- One row per monitor, window and feature: its part of the expected change in the model's headline metric.
-- depends_on: {{ ref("drift_features") }}
select {{ driftline.list_report_columns("impacts") }}
from
    (
        select windows.monitor, window_start, window_end, metrics.*
        from {{ ref("int_drift__performance") }} as metrics
        inner join
            {{ ref("int_drift__windows") }} as windows
            on windows.monitor_id = metrics.monitor_id
            and windows.window_id = metrics.window_id
        where is_stored and feature is not null
    ) as impacts
