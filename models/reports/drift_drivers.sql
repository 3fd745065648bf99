-- One row per monitor, window and feature that the classifier saw.
-- depends_on: {{ ref("drift_features") }}
select windows.monitor, windows.window_start, windows.window_end, drivers.*
from {{ ref("int_drift__drivers") }} as drivers
inner join {{ ref("int_drift__windows") }} as windows using (monitor_id, window_id)
where windows.is_stored
