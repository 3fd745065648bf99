{#- Samples depend on the rows' contents alone, never on their order or on the number of threads. -#}
{#- The number of copies that a typical row has: an aggregate over the sizes of the groups of row_hash,
    which are uneven when equal rows land together. It is halved, so that noise leaves it at 1. -#}
{% macro estimate_copies_per_row(group_size) -%}
    {%- set size, group_count = (
        driftline.cast_to_double(group_size),
        driftline.get_constants().HASH_GROUP_COUNT,
    ) -%}
    greatest(1, (sum({{ size }} * {{ size }}) / sum({{ size }}) - sum({{ size }}) / {{ group_count }}) / 2)
{%- endmacro %}

{#- Rows sampled at `rate`, each with a uniform `draw` below it, so that a smaller sample is a prefix.
    Equal rows share a hash and would be taken all or none. So `copies` times too many are taken by hash,
    and then thinned copy by copy. The select `rates` has those two columns, and joins on the condition. -#}
{% macro sample_rows(monitor, side, rates, condition, extra=none) -%}
    {%- set hash_range = driftline.render_double(driftline.get_constants().HASH_RANGE) -%}
    {%- set candidates -%}
        select
            {{ driftline.get_host().dialect.get_broadcast_hint("rates") }}
            hashed_rows.*, rates.rate, least(1, rates.rate * rates.copies) as share
        from ({{ driftline.select_hashed_rows(monitor, side, extra) }}) as hashed_rows
        inner join ({{ rates }}) as rates on {{ condition }}
        where row_hash < rates.rate * rates.copies * {{ hash_range }}
    {%- endset -%}
    select *
    from
        (
            select
                *,
                share * {{ driftline.hash_columns(["row_hash", "copy_number"]) }} / {{ hash_range }} as draw
            from ({{ driftline.number_copies(candidates) }}) as candidates
        ) as draws
    where draw < rate
{%- endmacro %}

{#- The reference's rows, sampled at `rate`. -#}
{% macro sample_reference(monitor, rate, extra=none) -%}
    {%- set rates -%}
        select
            {{ driftline.render_double(rate) }} as rate,
            {{ driftline.render_double(monitor.totals.sampling.copies_per_row) }} as copies
    {%- endset -%}
    {{ driftline.sample_rows(monitor, monitor.pooled_reference, rates, "true", extra) }}
{%- endmacro %}

{#- About `row_count` of production's rows from each time bucket. -#}
{% macro sample_production(monitor, bucket_totals, row_count, extra=none) -%}
    {%- set rates -%}
        select bucket, least(1, {{ driftline.render_double(row_count) }} / row_count) as rate, copies_per_row as copies
        from {{ bucket_totals }}
        where monitor_id = {{ monitor.monitor_id }}
        {%- for buckets in monitor.inherited_buckets %}
            or (monitor_id = {{ monitor.total_id }} and bucket between {{ buckets.start }} and {{ buckets.stop - 1 }})
        {%- endfor %}
    {%- endset -%}
    {{
        driftline.sample_rows(
            monitor, monitor.production, rates, "rates.bucket = hashed_rows.bucket", extra
        )
    }}
{%- endmacro %}

{#- A value as samples hold it. -#}
{% macro encode_sampled_value(column, side, hashes_text=false) -%}
    {%- if column.role == "segment" -%} {{ driftline.cast_to_double(driftline.get_segment_id(column, side)) }}
    {%- else -%} {{ driftline.encode_value(column, side, hashes_text) }}
    {%- endif -%}
{%- endmacro %}

{#- An array of a row's values. `categorical_indexes` are the columns in which text among numbers is a category. -#}
{% macro encode_sampled_row(monitor, side, categorical_indexes=[]) %}
    {% set values = [] %}
    {% for column in monitor.columns %}
        {% do values.append(
            driftline.encode_sampled_value(column, side, column.index in categorical_indexes)
        ) %}
    {% endfor %}
    {% do return(driftline.make_double_array(values)) %}
{% endmacro %}

{#- An array with one trait of each text column's value: its `form`, its `length` or its `word_gaps`. -#}
{% macro describe_texts(monitor, trait) %}
    {% set constants, values = driftline.get_constants(), [] %}
    {% for column in monitor.text_columns %}
        {% set text -%}
            substr({{ driftline.cast_to_category(column, monitor.reference) }}, 1, {{ constants.PROFILED_LENGTH }})
        {%- endset %}
        {% set value -%}
            {%- if trait == "length" -%} length({{ text }})
            {%- elif trait == "word_gaps" -%} {{ driftline.count_matches(text, "\\s+") }}
            {%- else -%}
                case
                    {%- for form in constants.TEXT_FORMS %}
                        when {{ driftline.matches_pattern(text, form.pattern) }} then {{ loop.index0 }}
                    {%- endfor %}
                end
            {%- endif -%}
        {%- endset %}
        {% do values.append(value) %}
    {% endfor %}
    {% do return(driftline.make_double_array(values)) %}
{% endmacro %}

{#- For a text target, an array with the codes of its largest label and of the labels that the settings name. -#}
{% macro encode_class_labels(monitor) %}
    {% set target, codes = monitor.get_column("target"), [] %}
    {% if target and not target.is_number and monitor.get_column("prediction") %}
        {% set label = driftline.collate_by_code_point(
            driftline.cast_to_category(target, monitor.reference)
        ) %}
        {% do codes.append(driftline.encode_category("max(" ~ label ~ ") over ()")) %}
        {% for name in monitor.settings.named_classes %}
            {% do codes.append(
                driftline.encode_category(driftline.cast_to_text(driftline.quote_literal(name)))
            ) %}
        {% endfor %}
    {% endif %}
    {% do return(driftline.make_double_array(codes)) %}
{% endmacro %}
