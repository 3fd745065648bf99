-- One row per monitor and alert of the window in drift_latest, or one for the monitor's failure.
-- depends_on: {{ ref("drift_incidents") }}
{% set run = driftline.get_run() %}
with
    alerts as (
        select alerts.*, coalesce(stored.first_seen_at, alerts.window_end) as first_seen_at
        from {{ ref("int_drift__alerts") }} as alerts
        left join
            {{ ref("drift_alerts") }} as stored
            on stored.monitor = alerts.monitor
            and stored.window_end = alerts.window_end
            {%- for column in ("feature", "segment_column", "segment_value", "kind") %}
                and stored.{{ column }} is not distinct from alerts.{{ column }}
            {%- endfor %}
        where alerts.is_latest and alerts.monitor_id in ({{ driftline.list_monitor_ids() }})
    )

select {{ driftline.list_report_columns("alerts") }}
from alerts
{% for row in (run.list_failure_alerts() if run else []) %}
    union all
    select {{ driftline.list_report_columns(values=row) }}
{% endfor %}
