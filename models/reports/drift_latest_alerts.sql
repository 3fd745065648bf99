-- One row per monitor and alert of the window in drift_latest, or one for the monitor's failure.
-- depends_on: {{ ref("drift_alerts") }} {{ ref("drift_incidents") }}
{% set findings = ref("int_drift__findings") %}
{% if driftline.list_monitors() %}
    select
        {{
            driftline.list_report_columns(
                "alerts", {"first_seen_at": "coalesce(stored.first_seen_at, alerts.window_end)"}
            )
        }}
    from {{ findings }} as alerts
    left join
        ({{ driftline.select_stored("drift_alerts") }}) as stored
        on stored.monitor = alerts.monitor
        and stored.window_end = alerts.window_end
        {%- for column in ("feature", "segment_column", "segment_value", "kind") %}
            and stored.{{ column }} is not distinct from alerts.{{ column }}
        {%- endfor %}
    where alerts.kind is not null and is_latest and monitor_id in ({{ driftline.list_monitor_ids() }})
    union all
{% endif %}
{{ driftline.select_run_rows("list_failure_alerts") }}
