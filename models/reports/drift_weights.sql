-- One row per monitor and reference row.
-- depends_on: {{ ref("drift_features") }}
{% set forests, run = ref("int_drift__forests"), driftline.get_run() %}
select {{ driftline.list_report_columns() }}
where 1 = 0
{% for monitor in driftline.list_monitors() if monitor.name in run.weightings %}
        {% set weighting, side = run.weightings[monitor.name], monitor.reference %}
        {% set id = driftline.cast_to_category(weighting.id_column, side) %}
        {% if monitor.privacy.is_redacted(weighting.id_column.name) %}
            {% set id = "'value ' || " ~ driftline.cast_to_text("row_number() over (order by " ~ id ~ ")") %}
        {% endif %}
        {% set ratio = driftline.hide_sql(
            driftline.compute_density_ratio(weighting), monitor.personal_indexes
        ) %}
    union all
    select *
    from
        (
            with
                encoded as (
                    select
                        {{ id }} as id
                        {%- for column in weighting.columns + [weighting.key] %}
                            , {{ driftline.encode_sampled_value(column, side) }} as v{{ column.index }}
                        {%- endfor %}
                    from ({{ driftline.select_side_rows(monitor, side, monitor.columns) }}) as side_rows
                ),

                ratios as (select id, {{ ratio }} as weight from encoded),

                totals as (
                    select
                        avg(weight) as mean_weight,
                        sum(weight) * sum(weight) / sum(weight * weight) as effective_sample_size
                    from ratios
                ),

                weights as (
                    select
                        forests.monitor,
                        id,
                        weight / mean_weight as weight,
                        effective_sample_size,
                        weighted_for
                    from ratios
                    cross join totals
                    inner join
                        {{ forests }} as forests
                        on forests.monitor = {{ driftline.quote_literal(monitor.name) }}
                )

            select {{ driftline.list_report_columns("weights") }}
            from weights
        ) as monitor_weights
{% endfor %}
