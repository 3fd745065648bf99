-- One row per feature, segment and window: its scores beside the calibrated verdict.
select
    scores.*,
    case when signals.severity <> 'info' then true when scores.status = 'ok' then false end as alert,
    signals.* exclude (monitor_id, feature_id, segment_id, window_id, status, accepted_reason)
from {{ ref("int_drift__scores") }} as scores
inner join {{ ref("int_drift__signals") }} as signals using (feature_id, segment_id, window_id)
where signals.alert_index = 0
