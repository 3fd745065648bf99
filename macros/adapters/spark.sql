{#- Spark 4. duckdb.sql says what each macro returns. -#}
{% macro spark__cast_to_float32(number) -%}
    case when abs({{ number }}) < 3.4028235e38 then cast({{ number }} as float) end
{%- endmacro %}

{#- xxhash64 skips a NULL, so (1, NULL) would equal (NULL, 1) without a separator after each value. -#}
{% macro spark__hash_columns(expressions) -%}
    shiftrightunsigned(xxhash64({{ expressions | join(", true, ") }}), 12)
{%- endmacro %}

{#- Java reads 7d and 7f as 7. -#}
{% macro spark__parse_number(text) -%}
    case when not regexp_like({{ text }}, '(?i)[0-9.][df] *$') then try_cast({{ text }} as double) end
{%- endmacro %}

{% macro spark__format_number(number) -%}
    replace(
        regexp_replace(
            format_string('%.6g', cast({{ number }} as double)), '([.][0-9]*[1-9]|(?=[.]))[.]?0*(?=e|$)', '$1'
        ),
        'Infinity',
        'inf'
    )
{%- endmacro %}

{% macro spark__format_exact_number(number) -%}
    replace(
        replace(regexp_replace(cast({{ number }} as string), '([.]0)?E', 'e+'), '+-', '-'), 'Infinity', 'inf'
    )
{%- endmacro %}

{% macro spark__parse_local_timestamp(column, timezone) -%}
    {%- if column.family == "time" -%} cast({{ column.sql }} as timestamp_ntz)
    {%- elif column.family == "zoned_time" -%} {{ driftline.convert_spark_instant(column.sql, timezone) }}
    {%- else -%}
        {#- Spark reads an offset only after seconds. -#}
        {%- set text = "regexp_replace(" ~ column.sql ~ ", '([T ][0-9]+:[0-9]+)(?=[ ZU+-])', '$1:00')" -%}
        case
            when {{ driftline.matches_pattern(column.sql, driftline.get_constants().ISO_LOCAL_PATTERN) }}
            then try_cast({{ column.sql }} as timestamp_ntz)
            when {{ driftline.matches_pattern(column.sql, driftline.get_constants().ISO_ZONED_PATTERN) }}
            then {{ driftline.convert_spark_instant("try_cast(" ~ text ~ " as timestamp)", timezone) }}
        end
    {%- endif -%}
{%- endmacro %}

{#- An instant as a plain timestamp in the zone. A cast would go through the session's zone. -#}
{% macro convert_spark_instant(instant, timezone) -%}
    {%- set utc = (
        "(timestamp_ntz '1970-01-01' + unix_micros(" ~ instant ~ ") * interval '0.000001' second)"
    ) -%}
    {{ driftline.convert_from_utc(utc, timezone) }}
{%- endmacro %}

{% macro spark__get_epoch_seconds(timestamp) -%}
    cast(try_cast(({{ timestamp }}) - timestamp_ntz '1970-01-01' as decimal(18, 6)) as double)
{%- endmacro %}

{% macro spark__make_double_array(expressions) %}
    {% do return("cast(array(" ~ expressions | join(", ") ~ ") as array<double>)") %}
{% endmacro %}

{% macro spark__quote_json(text) -%}
    regexp_extract(to_json(array({{ text }})), '(?s)^.(.*).$')
{%- endmacro %}

{% macro spark__join_text(text, order_by, separator) -%}
    listagg({{ text }}, {{ separator }}) within group (order by {{ order_by }})
{%- endmacro %}

{% macro spark__matches_pattern(text, pattern) -%} regexp_like({{ text }}, {{ pattern }}) {%- endmacro %}

{% macro spark__count_matches(text, pattern) -%}
    regexp_count({{ text }}, {{ driftline.quote_literal(pattern) }})
{%- endmacro %}

{% macro spark__get_cte_hint(should_rescan) %} {% do return("") %} {% endmacro %}

{#- A window would bring all copies of a row to one task, and a table of a few flags is nothing but copies.
    So they are counted in place, and then distributed again in blocks. -#}
{% macro spark__number_copies(select) -%}
    select
        * except (copy_count, first_copy),
        explode(sequence(first_copy, least(first_copy + 999, copy_count))) as copy_number
    from
        (
            select
                {{ "/*+ repartition(row_hash, first_copy) */" }} *,
                explode(sequence(1, copy_count, 1000)) as first_copy
            from (select *, count(*) as copy_count from ({{ select }}) as copies group by all) as counted
        ) as blocks
{%- endmacro %}

{% macro spark__sum_squares(vector) %}
    {% do return(
        "aggregate("
        ~ vector
        ~ ", 0d, (total, item) -> total + coalesce(power(item, 2), double('NaN')))"
    ) %}
{% endmacro %}

{#- A CASE over an exploded index would box no values, but the planner copies it into every filter and join. -#}
{% macro spark__unpivot_parts(parts, defaults) -%}
    {%- set values = [] -%}
    {%- for part in parts -%}
        {%- for name, default in defaults.items() -%}
            {%- do values.append(part.get(name, default)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {{
        "select bucket, stack(" ~ parts | length ~ ", " ~ values | join(
            ", "
        ) ~ ") as (" ~ defaults | join(", ") ~ ") from source_rows"
    }}
{%- endmacro %}

{% macro spark__get_element(numbers, position) %}
    {% do return("element_at(cast(split('" ~ numbers ~ "', ',') as array<double>), " ~ position ~ ")") %}
{% endmacro %}

{#- The result is a bigint, whose overflow is an error in ANSI mode. -#}
{% macro spark__round_up(number) -%} ceil(least({{ number }}, 1e18)) {%- endmacro %}
