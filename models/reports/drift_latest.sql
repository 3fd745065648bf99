-- One row per monitor: the newest window of its schedule, under its current reference and settings.
-- depends_on: {{ ref("drift_latest_alerts") }}
{% set run = driftline.get_run() %}
select {{ driftline.list_report_columns("summaries") }}
from {{ ref("int_drift__summaries") }} as summaries
where is_latest and monitor_id in ({{ driftline.list_monitor_ids() }})
{% for name in (run.alerting_errors | list + run.retired if run else []) %}
        {% set is_retired = name in run.retired %}
    union all
    select
        {{
            driftline.list_report_columns(
                values={
                    "monitor": driftline.quote_literal(name),
                    "status": "'retired'" if is_retired else "'error'",
                    "alert": not is_retired,
                    "number_of_alerts": 0 if is_retired else 1,
                }
            )
        }}
{% endfor %}
