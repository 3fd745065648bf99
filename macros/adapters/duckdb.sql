{#- DuckDB is the default dialect. Other engines override what they spell differently. -#}
{% macro default__cast_to_double(expression) -%} cast({{ expression }} as double) {%- endmacro %}

{#- A double rounded to four bytes, or NULL if it is too large. -#}
{% macro default__cast_to_float32(number) -%} try_cast({{ number }} as float) {%- endmacro %}

{#- A hash of the values as a bigint from 0 up to HASH_RANGE. -#}
{% macro default__hash_columns(expressions) -%}
    cast(hash(hash({{ expressions | join(", ") }})) >> 12 as bigint)
{%- endmacro %}

{#- Text as a double, or NULL. -#}
{% macro default__parse_number(text) -%} try_cast({{ text }} as double) {%- endmacro %}

{#- A double as text with about six significant digits. -#}
{% macro default__format_number(number) -%} printf('%.6g', {{ number }}) {%- endmacro %}

{#- A float or a double as text that converts back exactly. -#}
{% macro default__format_exact_number(number) -%} cast({{ number }} as text) {%- endmacro %}

{#- A column as a plain timestamp in the zone, or NULL where it cannot be read. -#}
{% macro default__parse_local_timestamp(column, timezone) -%}
    {%- set utc = "timezone('UTC', try_cast(" ~ column.sql ~ " as timestamptz))" -%}
    {%- set zoned = driftline.convert_from_utc(utc, timezone) -%}
    {%- if column.family == "time" -%} cast({{ column.sql }} as timestamp)
    {%- elif column.family == "zoned_time" -%} {{ zoned }}
    {%- else -%}
        case
            when regexp_matches({{ column.sql }}, ':\d\d(\.\d+)? ?([A-Za-z]|[+-]\d)')
            then {{ zoned }}
            else try_cast({{ column.sql }} as timestamp)
        end
    {%- endif -%}
{%- endmacro %}

{#- Seconds since 1970 as a double. -#}
{% macro default__get_epoch_seconds(timestamp) -%} epoch({{ timestamp }}) {%- endmacro %}

{% macro default__make_double_array(expressions) -%}
    cast([{{ expressions | join(", ") }}] as double[])
{%- endmacro %}

{#- Text as a JSON string, quotes included. -#}
{% macro default__quote_json(text) -%} cast(to_json({{ text }}) as text) {%- endmacro %}

{#- An aggregate that joins the texts that are not NULL. -#}
{% macro default__join_text(text, order_by, separator) -%}
    string_agg({{ text }}, {{ separator }} order by {{ order_by }})
{%- endmacro %}

{#- Whether a regular expression matches anywhere in the text. -#}
{% macro default__matches_pattern(text, pattern) -%} regexp_matches({{ text }}, {{ pattern }}) {%- endmacro %}

{#- The number of matches of a regular expression, which is not quoted and does not match empty text. -#}
{% macro default__count_matches(text, pattern) -%}
    len(regexp_extract_all({{ text }}, {{ driftline.quote_literal(pattern) }}))
{%- endmacro %}

{#- What precedes the body of a CTE that is read once per feature. -#}
{% macro default__get_cte_hint(should_rescan) -%} {{ "not " if should_rescan }}materialized {%- endmacro %}

{#- The select's rows with copy_number, which counts from 1 among the rows that share a row_hash. -#}
{% macro default__number_copies(select) -%}
    select *, row_number() over (partition by row_hash order by row_hash) as copy_number
    from ({{ select }}) as copies
{%- endmacro %}

{#- The sum of the squares of an array's numbers: 0 if it is empty, and NaN if one of them is NULL.
    The inner product is five times as fast, but fails for all rows of a chunk in which one has a NULL. -#}
{% macro default__sum_squares(vector) -%}
    {%- set doubles = "cast(" ~ vector ~ " as double[])" -%}
    coalesce(
        try(list_inner_product({{ doubles }}, {{ doubles }})),
        list_sum(list_transform({{ doubles }}, lambda item:coalesce(item * item, 'NaN'))),
        0
    )
{%- endmacro %}

{#- Text that sorts by code point, whatever the database's locale. -#}
{% macro default__collate_by_code_point(text) -%} {{ text }} {%- endmacro %}

{#- One row per row of `source_rows` and part, with `bucket` and the keys of `defaults`. DuckDB gets one part. -#}
{% macro default__unpivot_parts(parts, defaults) -%}
    select bucket {%- for name in defaults %}, {{ parts[0][name] }} as {{ name }} {%- endfor %}
    from source_rows
{%- endmacro %}

{#- One of the comma-separated numbers as a double, in constant time. `position` counts from 1. -#}
{% macro default__get_element(numbers, position) %}
    {% do return("cast('[" ~ numbers ~ "]' as double[])[" ~ position ~ "]") %}
{% endmacro %}

{#- The ceiling of a double that is not negative. That of infinity is at least HASH_RANGE. -#}
{% macro default__round_up(number) -%} ceil({{ number }}) {%- endmacro %}

{#- The select's rows with `expression` as the column `name`, from which the caller derives a few groups. -#}
{% macro default__add_group_key(select, expression, name) -%}
    select *, {{ expression }} as {{ name }} from ({{ select }}) as keyed_rows
{%- endmacro %}
