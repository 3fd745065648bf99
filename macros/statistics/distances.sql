{#- Each distance is an aggregate over one row per category or bin, and takes the two shares. -#}
{#- Total variation distance: 0 for the same mix, 1 for no category in common. A NULL share counts as 0.
    It is rounded to 12 places, so that a distance of exactly 0.2 is never above 0.2. -#}
{% macro tvd(reference_share, production_share) -%}
    {%- set distance = driftline.sum_half_differences(reference_share, production_share) -%}
    {{ driftline.cast_to_double("round(cast(" ~ distance ~ " as decimal(18, 15)), 12)") }}
{%- endmacro %}

{#- The part of the total variation distance that the aggregated rows contribute. -#}
{% macro sum_half_differences(reference_share, production_share) -%}
    sum(abs(coalesce({{ reference_share }}, 0) - coalesce({{ production_share }}, 0))) / 2
{%- endmacro %}

{#- Jensen-Shannon distance in base 2, from 0 to 1. -#}
{% macro js_distance(reference_share, production_share) -%}
    {%- set p, q = "coalesce(" ~ reference_share ~ ", 0)", "coalesce(" ~ production_share ~ ", 0)" -%}
    sqrt(
        abs(
            sum(
                case when {{ p }} > 0 then {{ p }} * ln(2 * {{ p }} / ({{ p }} + {{ q }})) else 0 end
                + case when {{ q }} > 0 then {{ q }} * ln(2 * {{ q }} / ({{ p }} + {{ q }})) else 0 end
            )
        )
        / ln(4e0)
    )
{%- endmacro %}

{#- Population stability index. An empty bin counts as a share of 0.0001. -#}
{% macro psi(reference_share, production_share) -%}
    {%- set p, q = (
        "coalesce(nullif(" ~ reference_share ~ ", 0), 1e-4)",
        "coalesce(nullif(" ~ production_share ~ ", 0), 1e-4)",
    ) -%}
    sum(({{ q }} - {{ p }}) * ln({{ q }} / {{ p }}))
{%- endmacro %}
