-- One row per stored check of a window whose scores stay while its labels have changed.
select stored.*
from ({{ driftline.select_stored("drift_checks") }}) as stored
inner join
    {{ ref("int_drift__window_updates") }} as updates
    on updates.monitor = stored.monitor
    and updates.window_end = stored.window_end
where updates.updates_metrics
