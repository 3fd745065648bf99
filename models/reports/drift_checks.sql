-- One row per monitor, window, column or none, and check. A window whose scores stay still takes a new
-- verdict on the model.
-- depends_on: {{ ref("drift_features") }}
select {{ driftline.list_report_columns("checks") }}
from {{ ref("int_drift__findings") }} as checks
where outcome is not null and (is_stored or (updates_metrics and check_name = 'performance'))
union all
select *
from ({{ driftline.select_stored("drift_checks", "updated_windows") }})
where check_name <> 'performance'
