-- One row per monitor and column that `drift_redact` has named. Later runs keep these columns masked.
-- depends_on: {{ ref("stg_drift__relations") }}
{% set run = driftline.get_run() %}
select {{ driftline.list_report_columns() }}
where 1 = 0
{% for (monitor, column), computed_at in (run.redactions.items() if run else []) %}
        {% set row = {
            "monitor": driftline.quote_literal(monitor),
            "column_name": driftline.quote_literal(column),
            "computed_at": driftline.render_timestamp(computed_at),
        } %}
    union all
    select {{ driftline.list_report_columns(values=row) }}
{% endfor %}
