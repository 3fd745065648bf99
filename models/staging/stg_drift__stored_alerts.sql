-- One row per stored alert that this run keeps.
select stored.*
from ({{ driftline.select_stored("drift_alerts") }}) as stored
inner join {{ ref("int_drift__monitors") }} as monitors using (monitor)
left join {{ ref("int_drift__windows") }} as windows using (monitor, window_end)
where not monitors.is_rebuild and not coalesce(windows.is_stored, false)
