{#- The clipped density ratio of a row with the columns v<index>, from the ensemble that was not trained on it. -#}
{% macro compute_density_ratio(weighting) -%}
    {%- set forest = weighting.forest -%}
    exp(
        least(
            ln({{ driftline.render_double(forest.max_weight) }}),
            case
                coalesce(cast(v{{ weighting.key.index }} as bigint) % {{ forest.ensembles | length }}, 0)
                {%- for ensemble in forest.ensembles %}
                    when {{ loop.index0 }}
                    then
                        {{ driftline.render_double(ensemble.intercept) }}
                        + {{ driftline.render_double(forest.slope) }}
                        * (
                            0
                            {%- for tree in ensemble.trees %}
                                + {{ driftline.evaluate_tree(tree, weighting.columns) }}
                            {%- endfor %}
                        )
                {%- endfor %}
            end
        )
    )
{%- endmacro %}

{% macro evaluate_tree(tree, columns) -%}
    {%- set render_double = driftline.get_host().dialect.render_double -%}
    {%- for node in [tree] recursive -%}
        {%- if node.value is defined -%} {{ render_double(node.value) }}
        {%- else -%}
            {%- set column = columns[node.feature_index] -%}
            case
                when
                    {{ "v" ~ column.index ~ " is null" if node.matches_missing else "false" }}
                    {%- if node.threshold is not none %}
                        or v{{ column.index }} <= {{ render_double(node.threshold) }}
                    {%- endif %}
                    {%- for category in node.categories %}
                        or v{{ column.index }} = {{ render_double(category) }}
                    {%- endfor %}
                then {{ loop([node.matched]) }}
                else {{ loop([node.unmatched]) }}
            end
        {%- endif -%}
    {%- endfor -%}
{%- endmacro %}
