-- One row per run and monitor.
-- depends_on: {{ ref("drift_latest") }}
{% set run = driftline.get_run() %}
select {{ driftline.list_report_columns() }}
where 1 = 0
{% for row in (run.list_outcomes() if run else []) %}
    union all
    select {{ driftline.list_report_columns(values=row) }}
{% endfor %}
