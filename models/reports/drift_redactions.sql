-- One row per monitor and column that `drift_redact` has named. Later runs keep these columns masked.
-- depends_on: {{ ref("stg_drift__relations") }}
{% set run = driftline.get_run() %}
select {{ driftline.list_report_columns() }}
where 1 = 0
{% for row in (run.list_redactions() if run else []) %}
    union all
    select {{ driftline.list_report_columns(values=row) }}
{% endfor %}
