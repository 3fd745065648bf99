-- One row per monitor and window. It is written after the other histories, which marks the window as stored.
-- depends_on: {{ ref("drift_alerts") }} {{ ref("drift_columns") }} {{ ref("drift_distributions") }}
-- depends_on: {{ ref("drift_drivers") }} {{ ref("drift_performance") }} {{ ref("drift_segments") }}
-- depends_on: {{ ref("drift_splits") }} {{ ref("drift_weights") }} {{ ref("drift_checks") }}
-- depends_on: {{ ref("drift_feature_impact") }} {{ ref("drift_segment_performance") }}
{% set stored_windows, updates = ref("stg_drift__stored_windows"), ref("int_drift__window_updates") %}
select {{ driftline.list_report_columns("summaries") }}
from {{ ref("int_drift__summaries") }} as summaries
where is_stored
{% if driftline.has_window_updates() %}
    union all
    select
        {{
            driftline.list_report_columns(
                "stored",
                {
                    "alert": "case when not updates_metrics then stored.alert when counts.alert_count > 0 then true when stored.status = 'ok' then false end",
                    "number_of_alerts": "case when updates_metrics then coalesce(counts.alert_count, 0) else stored.number_of_alerts end",
                    "labelled_rows": "updates.labelled_rows",
                    "rows_id": "updates.rows_id",
                    "labels_id": "updates.labels_id",
                    "computed_at": "stored.computed_at",
                },
            )
        }}
    from {{ stored_windows }} as stored
    inner join {{ updates }} as updates using (monitor, window_end)
    left join
        (
            select monitor, window_end, count(*) as alert_count
            from ({{ driftline.select_stored("drift_alerts") }})
            where severity <> 'info'
            group by monitor, window_end
        ) as counts using (monitor, window_end)
{% endif %}
