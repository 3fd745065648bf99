{#- How a column's raw values, c<index>, are read on a side. config/columns.py decides the terms for both
    sides, so that 1, 1.0, '1' and true can be the same value. -#}
{#- The value as a double. NaN and text that is not a number are NULL.
    A caller that filters on a range may keep NaN, which is faster and lies above every range. -#}
{% macro cast_to_number(column, side, keeps_nan=false) %}
    {% set source, raw = column[side.name], "c" ~ column.index %}
    {% if not source %} {% do return(driftline.cast_to_double("null")) %}
    {% elif source.family == "boolean" %}
        {% set value = driftline.cast_to_double("cast(" ~ raw ~ " as integer)") %}
    {% elif source.is_number %} {% set value = driftline.cast_to_double(raw) %}
    {% else %}
        {% set text = driftline.cast_to_text(raw) %}
        {% set value -%}
            coalesce({{ driftline.parse_number(text) }}, case lower({{ text }}) when 'true' then 1 when 'false' then 0 end)
        {%- endset %}
    {% endif %}
    {% if column.is_float32 and source.family != "float" %}
        {% set value -%}
            coalesce({{ driftline.cast_to_double(driftline.cast_to_float32(value)) }}, {{ value }})
        {%- endset %}
    {% endif %}
    {% if keeps_nan or source.family in ("integer", "boolean") %} {% do return(value) %} {% endif %}
    {% do return("nullif(" ~ value ~ ", " ~ driftline.cast_to_double("'NaN'") ~ ")") %}
{% endmacro %}

{#- The value as a category's text. -#}
{% macro cast_to_category(column, side) -%}
    {%- set source = column[side.name] -%}
    {%- set text = driftline.cast_to_text("c" ~ column.index if source else "null") -%}
    {%- if column.spelling == "date" -%} replace({{ text }}, ' 00:00:00', '')
    {%- elif not column.normalizes_categories(source) -%} {{ text }}
    {%- else -%}
        {%- set value = driftline.cast_to_number(column, side) -%}
        {#- Spark's floor() overflows on a value outside the range of a bigint. -#}
        {%- set whole = "floor(least(greatest(" ~ value ~ ", -1e18), 1e18))" -%}
        case
            when {{ value }} is null
            then {{ "null" if source.family in ("float", "double") else text }}
            {#- Where the reference holds text, 007 is a code, and a feed that makes it 7 has a fault. #}
            {% if source.family == "text" and not (column.is_number or column.reference.is_number) -%}
                when {{ driftline.matches_pattern(text, "^0[0-9]") }} then {{ text }}
            {% endif -%}
            {% if column.spelling == "boolean" -%}
                when {{ value }} = 1 then 'true' when {{ value }} = 0 then 'false'
            {% endif -%}
            {% if source.family in ("integer", "text") -%} when abs({{ value }}) > 1e15 then {{ text }}
            {% endif -%}
            when {{ value }} = {{ whole }} and abs({{ value }}) < 1e18
            then {{ driftline.cast_to_text("cast(" ~ whole ~ " as bigint)") }}
            else
                {{
                    driftline.format_exact_number(
                        driftline.cast_to_float32(value) if column.is_float32 else value
                    )
                }}
        end
    {%- endif -%}
{%- endmacro %}

{#- The value as a double: a number as itself, and a category as a hash of its text.
    With `hashes_text`, text among numbers is a category too, rather than missing. -#}
{% macro encode_value(column, side, hashes_text=false) -%}
    {%- if column.is_number and not hashes_text -%} {{ driftline.cast_to_number(column, side) }}
    {%- else -%}
        {%- set category = driftline.cast_to_category(column, side) -%}
        coalesce(
            {%- if column.is_number %}{{ driftline.cast_to_number(column, side) }},
            {% endif -%}
            case when {{ category }} is not null then {{ driftline.encode_category(category) }} end
        )
    {%- endif -%}
{%- endmacro %}

{#- A category's text as a double. -#}
{% macro encode_category(text) -%}
    {{ driftline.cast_to_double(driftline.hash_columns([text])) }}
{%- endmacro %}

{#- A segment's id, which is never WHOLE_TABLE. -#}
{% macro get_segment_id(column, side) -%}
    {%- set category = "coalesce('=' || " ~ driftline.cast_to_category(column, side) ~ ", '')" -%}
    1 + {{ driftline.hash_columns([column.index, category]) }}
{%- endmacro %}
