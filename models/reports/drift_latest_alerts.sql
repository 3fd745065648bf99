-- One row per monitor and alert of the window in drift_latest, or one for the monitor's failure.
-- depends_on: {{ ref("drift_incidents") }}
{% set run = driftline.get_run() %}
with
    alerts as (
        select
            alerts.*,
            windows.monitor,
            windows.window_start,
            windows.window_end,
            coalesce(stored.first_seen_at, windows.window_end) as first_seen_at
        from {{ ref("int_drift__alerts") }} as alerts
        inner join
            {{ ref("int_drift__windows") }} as windows
            on windows.monitor_id = alerts.monitor_id
            and windows.window_id = alerts.window_id
        left join
            {{ ref("drift_alerts") }} as stored
            on stored.monitor = windows.monitor
            and stored.window_end = windows.window_end
            {%- for column in ("feature", "segment_column", "segment_value", "kind") %}
                and stored.{{ column }} is not distinct from alerts.{{ column }}
            {%- endfor %}
        where windows.is_latest and windows.monitor_id in ({{ driftline.list_monitor_ids() }})
    )

select {{ driftline.list_report_columns("alerts") }}
from alerts
{% for name, error in (run.alerting_errors.items() if run else []) %}
    union all
    select
        {{
            driftline.list_report_columns(
                values={
                    "monitor": driftline.quote_literal(name),
                    "kind": "'monitor_error'",
                    "severity": "'critical'",
                    "message": driftline.quote_literal(driftline.get_constants().MONITOR_ERROR ~ error),
                }
            )
        }}
{% endfor %}
