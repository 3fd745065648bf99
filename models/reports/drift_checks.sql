-- One row per monitor, window, column or none, and check. A window whose scores stay still takes a new
-- verdict on the model.
-- depends_on: {{ ref("drift_features") }}
select {{ driftline.list_report_columns("checks") }}
from
    (
        select findings.*, monitor, window_start, window_end
        from {{ ref("int_drift__findings") }} as findings
        inner join
            {{ ref("int_drift__windows") }} as windows
            on windows.monitor_id = findings.monitor_id
            and windows.window_id = findings.window_id
        where outcome is not null and (is_stored or (updates_metrics and check_name = 'performance'))
    ) as checks
union all
select *
from {{ ref("stg_drift__stored_checks") }}
where check_name <> 'performance'
