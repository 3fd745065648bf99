{#- part ÷ whole as a double, and NULL where the whole is 0. -#}
{% macro compute_share(part, whole) -%}
    ({{ driftline.cast_to_double(part) }} / nullif({{ whole }}, 0))
{%- endmacro %}

{#- Drifted ÷ checked features: an aggregate over one verdict per feature.
    A NULL verdict is in neither count, and with no verdict at all the share is NULL. -#}
{% macro drift_share(drift_detected) -%}
    {{
        driftline.compute_share(
            "count(case when " ~ drift_detected ~ " then 1 end)", "count(" ~ drift_detected ~ ")"
        )
    }}
{%- endmacro %}

{#- The public macros also run in users' models, on any adapter. -#}
{% macro cast_to_double(expression) -%}
    cast({{ expression }} as {{ "double precision" if adapter.type() == "postgres" else "double" }})
{%- endmacro %}
