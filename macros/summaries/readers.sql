{#- Each of these computes a value from a side's column. config/feature_types.py says which type uses which. -#}
{% macro read_presence(column, monitor, side) -%}
    {{ driftline.cast_to_double("case when " ~ column.identifier ~ " is not null then 1 end") }}
{%- endmacro %}

{% macro read_content_hash(column, monitor, side) -%}
    {{ driftline.hash_columns([column.sql]) }}
{%- endmacro %}

{% macro read_age_in_days(column, monitor, side) -%}
    (
        {{
            driftline.get_epoch_seconds(
                driftline.parse_local_timestamp(side.time, monitor.settings.timezone)
            )
        }}
        - {{ driftline.get_epoch_seconds(driftline.parse_local_timestamp(column, monitor.settings.timezone)) }}
    )
    / {{ driftline.get_constants().DAY_SECONDS }}
{%- endmacro %}

{#- Empty texts and zero vectors have flags and alerts of their own, so the other measures leave them out. -#}
{% macro read_text_length(column, monitor, side) -%}
    case
        when not {{ driftline.read_is_empty(column, monitor, side) }}
        then {{ driftline.cast_to_double("length(" ~ driftline.cast_to_text(column.sql) ~ ")") }}
    end
{%- endmacro %}

{% macro read_word_count(column, monitor, side) -%}
    {%- set text, pattern = driftline.cast_to_text(column.sql), driftline.get_constants().WORD_PATTERN -%}
    {{ driftline.cast_to_double("nullif(" ~ driftline.count_matches(text, pattern) ~ ", 0)") }}
{%- endmacro %}

{% macro read_is_empty(column, monitor, side) -%}
    (not {{ driftline.matches_pattern(driftline.cast_to_text(column.sql), "\\S") }})
{%- endmacro %}

{% macro read_vector_length(column, monitor, side) -%}
    {{
        driftline.cast_to_double(
            driftline.get_host().dialect.array_length_function ~ "(" ~ column.identifier ~ ")"
        )
    }}
{%- endmacro %}

{#- It is rounded, because the last digits of a normalised vector's norm depend on the hardware. -#}
{% macro read_norm(column, monitor, side) -%}
    {%- set norm = "least(sqrt(" ~ driftline.sum_squares(column.identifier) ~ "), 1e12)" -%}
    case
        when {{ column.identifier }} is not null and {{ norm }} not in (0, 1e12)
        then {{ driftline.cast_to_double("floor(" ~ norm ~ " * 1e4 + 0.5)") }} / 1e4
    end
{%- endmacro %}

{% macro read_is_zero(column, monitor, side) -%}
    case when {{ column.identifier }} is not null then {{ driftline.sum_squares(column.identifier) }} = 0 end
{%- endmacro %}

{#- On all three engines, NaN is greater than infinity. -#}
{% macro read_has_nan(column, monitor, side) -%}
    case
        when {{ column.identifier }} is not null
        then {{ driftline.sum_squares(column.identifier) }} >= {{ driftline.cast_to_double("'Infinity'") }}
    end
{%- endmacro %}
