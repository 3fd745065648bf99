{#- PostgreSQL 14 or later. duckdb.sql says what each macro returns. -#}
{% macro postgres__cast_to_double(expression) -%} cast({{ expression }} as double precision) {%- endmacro %}

{% macro postgres__cast_to_float32(number) -%}
    case
        when abs({{ number }}) < 7.1e-46
        then cast(0 as real)
        when abs({{ number }}) < 3.4028235e38
        then cast({{ number }} as real)
    end
{%- endmacro %}

{#- A record's hash is linear in its fields' hashes, so it is hashed again: as a double,
    because the hash of a bigint first folds it to 32 bits. -#}
{% macro postgres__hash_columns(expressions) -%}
    (
        hashfloat8extended(
            cast(hash_record_extended(row({{ expressions | join(", ") }}), 0) as double precision), 0
        )
        & 4503599627370495
    )
{%- endmacro %}

{#- A cast that cannot succeed is an error, so the form and the range are checked first. -#}
{% macro postgres__parse_number(text) -%}
    case
        when {{ text }} ~* '^\s*[+-]?(inf|infinity)\s*$'
        then cast({{ text }} as double precision)
        when
            length({{ text }}) > 1000
            or {{ text }} !~* '^\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?\s*$'
        then null
        when abs(cast({{ text }} as numeric)) < 3e-324
        then 0
        when abs(cast({{ text }} as numeric)) <= 1.7976931348623158e308
        then cast({{ text }} as double precision)
        else cast('Infinity' as double precision) * sign(cast({{ text }} as numeric))
    end
{%- endmacro %}

{% macro postgres__format_number(number) -%}
    {%- set scientific = "trim(to_char(" ~ number ~ ", '9.99999EEEE'))" -%}
    case
        when abs({{ number }}) = 'Infinity'
        then {{ driftline.format_exact_number(number) }}
        when abs({{ number }}) < 999999.5
        then cast(cast({{ scientific }} as double precision) as text)
        else regexp_replace({{ scientific }}, '\.?0*e', 'e')
    end
{%- endmacro %}

{% macro postgres__format_exact_number(number) -%}
    replace(cast({{ number }} as text), 'Infinity', 'inf')
{%- endmacro %}

{% macro postgres__parse_local_timestamp(column, timezone) -%}
    {%- set local = "cast(" ~ column.sql ~ " as timestamp)" -%}
    {%- set utc = "timezone('UTC', cast(" ~ column.sql ~ " as timestamptz))" -%}
    {%- set zoned = driftline.convert_from_utc(utc, timezone) -%}
    {%- if column.family == "text" -%}
        case
            when {{ driftline.matches_pattern(column.sql, driftline.get_constants().ISO_LOCAL_PATTERN) }}
            then {{ local }}
            when {{ driftline.matches_pattern(column.sql, driftline.get_constants().ISO_ZONED_PATTERN) }}
            then {{ zoned }}
        end
    {%- else -%} {{ local if column.family == "time" else zoned }}
    {%- endif -%}
{%- endmacro %}

{% macro postgres__get_epoch_seconds(timestamp) -%}
    nullif(nullif(date_part('epoch', {{ timestamp }}), 'Infinity'), '-Infinity')
{%- endmacro %}

{% macro postgres__make_double_array(expressions) %}
    {% do return("cast(array[" ~ expressions | join(", ") ~ "] as double precision[])") %}
{% endmacro %}

{% macro postgres__join_text(text, order_by, separator) -%}
    string_agg({{ text }}, {{ separator }} order by {{ order_by }} collate "C")
{%- endmacro %}

{% macro postgres__matches_pattern(text, pattern) -%}({{ text }} ~ {{ pattern }}) {%- endmacro %}

{#- Characters outside ASCII become escapes, because the database's encoding may lack them. -#}
{% macro postgres__count_matches(text, pattern) -%}
    {%- set escaped = driftline.quote_literal(pattern.encode("ascii", "backslashreplace").decode()) -%}
    (array_length(regexp_split_to_array({{ text }}, {{ escaped }}), 1) - 1)
{%- endmacro %}

{% macro postgres__sum_squares(vector) -%}
    (
        select coalesce(sum(case when abs(item) < 1e-150 then 0 else coalesce(item * item, 'NaN') end), 0)
        from unnest({{ "cast(" ~ vector ~ " as double precision[])" }}) as item
    )
{%- endmacro %}

{% macro postgres__collate_by_code_point(text) -%}({{ text }}) collate "C" {%- endmacro %}

{% macro postgres__get_cte_hint(should_rescan) %} {% do return("") %} {% endmacro %}

{#- The planner expects a computed key to have as many values as rows, and then aggregates in one process.
    It expects few of a function in FROM, which it also evaluates only once per row. -#}
{% macro postgres__add_group_key(select, expression, name) -%}
    select * from ({{ select }}) as keyed_rows cross join lateral coalesce({{ expression }}) as {{ name }}
{%- endmacro %}

{% macro postgres__unpivot_parts(parts, defaults) -%}
    select bucket_key as bucket, part_values.*
    from ({{ driftline.add_group_key("select * from source_rows", "bucket", "bucket_key") }}) as bucketed_rows
    cross join
        lateral(
            {%- for part in parts %}
                {{ "union all" if not loop.first }}
                select
                    {% for name, default in defaults.items() %}
                        {{ ", " if not loop.first }}{{ part.get(name, default) }} as {{ name }}
                    {% endfor %}
            {%- endfor %}
        ) as part_values
{%- endmacro %}

{% macro postgres__get_element(numbers, position) %}
    {% do return("(cast('{" ~ numbers ~ "}' as double precision[]))[" ~ position ~ "]") %}
{% endmacro %}
