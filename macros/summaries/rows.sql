{#- The only way into users' tables: a side's rows in its time ranges, with their time, their bucket and the
    given columns. `extra` is one more expression with its alias. -#}
{% macro select_side_rows(monitor, side, columns, extra=none) -%}
    {%- set schedule = monitor.schedule -%}
    {%- set time = driftline.parse_local_timestamp(side.time, monitor.settings.timezone) if side.time -%}
    {%- set seconds = driftline.get_epoch_seconds(time) if time else driftline.cast_to_double("null") -%}
    select
        {{ seconds }} as seconds,
        {% if time and side.only_bucket is none %}
            cast(floor(({{ seconds }} - ({{ schedule.origin }})) / {{ schedule.bucket_seconds }}) as bigint)
        {%- else %} cast({{ side.only_bucket or 0 }} as bigint)
        {% endif %} as bucket
        {%- for column in columns if column[side.name] %}
            ,
            {{
                (
                    driftline[column.reader_macro](column[side.name].origin, monitor, side)
                    if column.reader_macro
                    else column[side.name].sql
                )
            }} as c{{ column.index }}
        {%- endfor %}
        {{ ", " ~ extra if extra }}
    from
        (
            {%- if side.version_condition %}
                select *
                from ({{ side.select }}) as all_versions
                where
                    {{ side.version_condition }}
                    {%- for range in side.inherited_ranges %}
                        or ({{ driftline.render_is_in_range(time, side, range) }})
                    {%- endfor %}
            {%- else %}{{ side.select }}
            {%- endif %}
        ) as {{ side.name }}_table
        {%- for range in side.time_ranges %}
            {{ "where" if loop.first else "or" }} ({{ driftline.render_is_in_range(time, side, range) }})
            {%- if not range.end %}
                or {{ time if side.time.family == "text" else side.time.sql }} is null
            {%- endif %}
        {%- endfor %}
{%- endmacro %}

{#- The condition that the local `time` of a side's row is in a range. -#}
{% macro render_is_in_range(time, side, range) -%}
    {{ time }} >= {{ driftline.render_timestamp(range.start) }}
    {%- if range.end %} and {{ time }} < {{ driftline.render_timestamp(range.end) }} {%- endif %}
    {#- No index or partition serves a converted time, so the column itself is bounded too. #}
    {%- if side.time.family == "zoned_time" and range.earliest_instant %}
        and {{ side.time.sql }} >= {{ driftline.render_timestamp(range.earliest_instant) }}
    {%- endif %}
{%- endmacro %}

{#- A side's rows with row_hash, a hash of all that is read from them. -#}
{% macro select_hashed_rows(monitor, side, extra=none) -%}
    select *, {{ driftline.hash_row(monitor.columns, side) }} as row_hash
    from ({{ driftline.select_side_rows(monitor, side, monitor.columns, extra) }}) as side_rows
{%- endmacro %}

{#- The hash of a text or an embedding stands for its measures, which cost more to compute. -#}
{% macro hash_row(columns, side) %}
    {% set values = ["seconds"] %}
    {% for column in columns if column[side.name] and not column.measure %}
        {% do values.append("c" ~ column.index) %}
    {% endfor %}
    {% do return(driftline.hash_columns(values)) %}
{% endmacro %}

{#- 1 where a column that is no feature has no value, and otherwise NULL. -#}
{% macro flag_missing(column) -%}
    case
        when
            {{
                (
                    "nullif(" ~ driftline.cast_to_text(column.sql) ~ ", '')"
                    if column.family == "text"
                    else column.identifier
                )
            }} is null
        then 1
    end
{%- endmacro %}

{#- A side's hashed rows with missing_hash, which shows which of the columns that are not read are missing. -#}
{% macro select_fingerprinted_rows(monitor, side) -%}
    {%- set flags = [] -%}
    {%- for column in monitor.unread_columns -%}
        {%- do flags.append(driftline.flag_missing(column[side.name])) -%}
    {%- endfor -%}
    {%- set hash = driftline.hash_columns(flags + ([side.time.sql] if side.time else [])) if flags else 0 -%}
    {%- set rows = driftline.select_side_rows(monitor, side, monitor.columns, hash ~ " as missing_hash") -%}
    {{ driftline.add_group_key(rows, driftline.hash_row(monitor.columns, side), "row_hash") }}
{%- endmacro %}
