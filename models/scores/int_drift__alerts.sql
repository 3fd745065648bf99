-- One row per alert in this run's windows.
select findings.*, monitor, window_start, window_end, is_stored, updates_metrics, is_latest
from {{ ref("int_drift__findings") }} as findings
inner join
    {{ ref("int_drift__windows") }} as windows
    on windows.monitor_id = findings.monitor_id
    and windows.window_id = findings.window_id
where kind is not null
