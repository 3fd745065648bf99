-- One row per feature, segment and window: its scores beside the calibrated verdict.
select
    scores.*,
    case when signals.severity <> 'info' then true when scores.status = 'ok' then false end as alert,
    signals.kind,
    signals.alert_score,
    signals.alert_threshold,
    signals.similar_window_start,
    signals.note,
    signals.reference_mean,
    signals.reference_std,
    signals.reference_median,
    signals.production_mean,
    signals.production_std,
    signals.production_median
from {{ ref("int_drift__scores") }} as scores
inner join
    {{ ref("int_drift__signals") }} as signals
    on signals.feature_id = scores.feature_id
    and signals.segment_id = scores.segment_id
    and signals.window_id = scores.window_id
    and signals.alert_index = 0
