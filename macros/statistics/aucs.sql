{#- A select of the exact ROC AUC, with ties as a half, and of the exact average precision, for each value of
    the columns `keys`, which are not NULL. Rows are counted up within narrow bands of the score, so no one
    worker sorts them all. -#}
{% macro select_aucs(table, keys, score, is_positive) -%}
    {%- set key = keys | join(", ") -%}
    with
        scores as (
            select
                {{ key }},
                floor(1024 * {{ score }} / (1 + abs({{ score }}))) as band,
                {{ score }} as score,
                {{ driftline.cast_to_double("count(case when " ~ is_positive ~ " then 1 end)") }}
                as positives,
                {{ driftline.cast_to_double("count(case when not (" ~ is_positive ~ ") then 1 end)") }}
                as negatives
            from {{ table }}
            group by {{ key }}, {{ score }}
        ),

        higher_bands as (
            select
                {{ key }},
                band,
                {%- for name in ("positives", "negatives") %}
                    sum(sum({{ name }})) over (partition by {{ key }} order by band desc)
                    - sum({{ name }}) as higher_{{ name }}
                    {{- "," if not loop.last }}
                {%- endfor %}
            from scores
            group by {{ key }}, band
        ),

        -- The rows with each score or a higher one.
        curve_points as (
            select
                {{ key }},
                positives,
                negatives,
                higher_positives
                + sum(positives) over (partition by {{ key }}, band order by score desc) as true_positives,
                higher_negatives
                + sum(negatives) over (partition by {{ key }}, band order by score desc) as false_positives
            from scores
            inner join higher_bands using ({{ key }}, band)
        )

    select
        {{ key }},
        {{
            driftline.compute_share(
                "sum(negatives * (true_positives - positives / 2))", "sum(positives) * sum(negatives)"
            )
        }} as roc_auc,
        {{
            driftline.compute_share(
                "sum(positives * true_positives / (true_positives + false_positives))", "sum(positives)"
            )
        }} as pr_auc
    from curve_points
    group by {{ key }}
{%- endmacro %}
