-- One row per monitor, window and feature. Every report on monitors waits for this one, which waits for every
-- check, so no report is written for a monitor that fails.
-- depends_on: {{ ref("int_drift__summaries") }} {{ ref("int_drift__drivers") }} {{ ref("int_drift__splits") }}
-- depends_on: {{ ref("drift_redactions") }} {{ ref("int_drift__forests") }} {{ ref("stg_drift__stored_alerts") }}
select *
from {{ ref("int_drift__verdicts") }}
where
    segment_id = {{ driftline.get_constants().WHOLE_TABLE }} and role in ('feature', 'measure') and is_stored
