-- One row per monitor, window, segment and metric. A window whose scores stay still takes its new
-- labels' verdicts.
-- depends_on: {{ ref("drift_features") }}
with
    computed as (
        select
            windows.monitor,
            window_start,
            windows.window_end,
            is_provisional,
            segment_column,
            segment_value,
            metrics.*
        from {{ ref("int_drift__performance") }} as metrics
        inner join {{ ref("int_drift__segments") }} as segments using (monitor_id, segment_id)
        inner join {{ ref("int_drift__windows") }} as windows using (monitor_id, window_id)
        where is_stored or updates_metrics
    )

select {{ driftline.list_report_columns("computed") }}
from computed
union all
select {{ driftline.list_report_columns("stored", {"computed_at": "stored.computed_at"}) }}
from ({{ driftline.select_stored("drift_segment_performance", "updated_windows") }}) as stored
left join
    computed
    on computed.monitor = stored.monitor
    and computed.window_end = stored.window_end
    and computed.metric = stored.metric
    and computed.segment_column = stored.segment_column
    and computed.segment_value is not distinct from stored.segment_value
where computed.metric is null
