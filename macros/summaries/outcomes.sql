{#- A side's rows that have a prediction, with the columns that the SQL of statistics/tasks.py reads, and with
    each of their segments' ids. -#}
{% macro select_outcomes(monitor, side) -%}
    {%- set constants, task = driftline.get_constants(), monitor.task -%}
    {%- set prediction, target = monitor.list_columns("prediction", "target") -%}
    {%- set text_indexes = monitor.categorical_indexes if side.name == "production" else [] -%}
    {%- set actual = driftline.encode_value(target, side, target.index in text_indexes) -%}
    {%- set columns = monitor.list_columns("prediction", "target", "probability", "segment") -%}
    select
        *,
        actual is not null as is_labelled
        {%- for name, sql in task.derived_sql.items() %}, {{ sql }} as {{ name }} {%- endfor %}
    from
        (
            select
                bucket,
                {{ driftline.encode_value(prediction, side, prediction.index in text_indexes) }} as predicted,
                case when abs({{ actual }}) < {{ constants.MAX_MAGNITUDE }} then {{ actual }} end as actual
                {%- for column in monitor.list_columns("probability") %}
                    , {{ driftline.cast_to_number(column, side) }} as probability_{{ loop.index0 }}
                {%- endfor %}
                {%- for column in monitor.list_columns("segment") %}
                    , {{ driftline.get_segment_id(column, side) }} as segment_{{ column.index }}
                {%- endfor %}
                {%- set is_personal = (
                    prediction in monitor.personal_columns or target in monitor.personal_columns
                ) %}
                {%- for name, value in task.constants.items() %}
                    , {{ driftline.hide_sql(driftline.render_double(value), is_personal) }} as {{ name }}
                {%- endfor %}
            from ({{ driftline.select_side_rows(monitor, side, columns) }}) as side_rows
        ) as encoded
    where abs(predicted) < {{ constants.MAX_MAGNITUDE }}
{%- endmacro %}

{#- The task's terms, summed over `outcomes` by bucket and by its keys.
    Among unlabelled rows, only the predicted class and the counts have a meaning. -#}
{% macro select_outcome_sums(monitor, segment_id) -%}
    {%- set task = monitor.task -%}
    {%- set sums = [] -%}
    {%- for name in task.terms_sql -%} {%- do sums.append("sum(" ~ name ~ ")") -%} {%- endfor -%}
    select
        segment_id,
        bucket,
        cast(null as bigint) as window_id,
        is_labelled,
        predicted_class,
        actual_class,
        calibration_bin,
        {{ driftline.make_double_array(sums) }} as sums,
        {{ driftline.cast_to_double("null") }} as roc_auc,
        {{ driftline.cast_to_double("null") }} as pr_auc
    from
        (
            select
                cast({{ segment_id }} as bigint) as segment_id,
                bucket,
                is_labelled
                {%- for name, sql in (task.keys_sql.items() | list) + (task.terms_sql.items() | list) %}
                    , {{ driftline.cast_to_double(sql) }} as {{ name }}
                {%- endfor %}
            from outcomes
        ) as terms
    group by segment_id, bucket, is_labelled, predicted_class, actual_class, calibration_bin
{%- endmacro %}

{#- ROC AUC and PR AUC of `outcomes`, averaged over the task's curves. With a `bucket_range`, by window. -#}
{% macro select_outcome_aucs(monitor, segment_id, windows, bucket_range) -%}
    {%- set no_value = driftline.cast_to_double("null") -%}
    {%- set scores, codes = [], [] -%}
    {%- for score, code in monitor.task.rankings -%}
        {%- do scores.append("when " ~ loop.index0 ~ " then " ~ score) -%}
        {%- do codes.append("when " ~ loop.index0 ~ " then " ~ code) -%}
    {%- endfor -%}
    {%- set scored_rows -%}
        (
            select *
            from
                (
                    select
                        cast({{ segment_id }} as bigint) as segment_id,
                        {{ "window_id" if bucket_range else "0" }} as window_id,
                        curve,
                        case curve {{ scores | join(" ") }} end as score,
                        actual = case curve {{ codes | join(" ") }} end as is_positive
                    from outcomes
                    cross join (values ({{ range(scores | length) | join("), (") }})) as curves(curve)
                    {% if bucket_range %}
                        inner join
                            {{ windows }} as windows
                            on windows.monitor_id = {{ monitor.monitor_id }}
                            and outcomes.bucket between {{ bucket_range | join(" and ") }}
                    {% endif %}
                    where is_labelled
                ) as curve_rows
            where abs(score) < {{ driftline.get_constants().MAX_MAGNITUDE }}
        ) as scored_rows
    {%- endset -%}
    select
        segment_id,
        cast(null as bigint) as bucket,
        {{ "aucs.window_id" if bucket_range else "cast(null as bigint)" }} as window_id,
        true as is_labelled,
        {{ no_value }} as predicted_class,
        {{ no_value }} as actual_class,
        {{ no_value }} as calibration_bin,
        {{ driftline.make_double_array([]) }} as sums,
        avg(roc_auc) as roc_auc,
        avg(pr_auc) as pr_auc
    from
        (
            {{
                driftline.select_aucs(
                    scored_rows, ["segment_id", "window_id", "curve"], "score", "is_positive"
                )
            }}
        ) as aucs
    group by aucs.segment_id, aucs.window_id
{%- endmacro %}
