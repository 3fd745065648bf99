-- One row per monitor and time bucket of production that has rows: their number and fingerprint. Rows with no
-- readable time have no bucket.
-- depends_on: {{ ref("int_drift__monitors") }}
{% set constants = driftline.get_constants() %}
{{
    driftline.declare_scans(
        {
            "monitor_id": "bigint",
            "bucket": "bigint",
            "row_count": "bigint",
            "labelled_count": "bigint",
            "hash_sum": "bigint",
            "label_hash_sum": "bigint",
            "missing_hash_sum": "bigint",
            "distinct_hash_sum": "bigint",
            "first_second": "double",
            "copies_per_row": "double",
            "minimums": "double[]",
            "has_values": "double[]",
        }
    )
}}
{% for monitor in driftline.list_monitors("sources") %}
    {% set side, outcomes = monitor.production, monitor.list_columns("prediction", "target") %}
    {% set minimums = [] %}
    {% for column in monitor.possible_counters %}
        {% do minimums.append("min(minimum_" ~ column.index ~ ")") %}
    {% endfor %}
    {% set presence_flags = [] %}
    {% for column in monitor.presence_columns %}
        {% do presence_flags.append("max(has_value_" ~ column.index ~ ")") %}
    {% endfor %}
    {% call driftline.add_scan(monitor) %}
        select
            {{ monitor.monitor_id }},
            bucket,
            sum(row_count),
            sum(labelled_count),
            sum(hash_sum) % {{ constants.GROUP_HASH_MODULUS }},
            sum(label_hash_sum) % {{ constants.GROUP_HASH_MODULUS }},
            sum(missing_hash_sum) % {{ constants.GROUP_HASH_MODULUS }},
            sum(lowest_hash % {{ constants.ROW_HASH_MODULUS }}),
            min(first_second),
            {{ driftline.estimate_copies_per_row("row_count") }},
            {{ driftline.make_double_array(minimums) }},
            {{ driftline.make_double_array(presence_flags) }}
        from (
            select
                bucket,
                count(*) as row_count,
                count(
                    case when true
                    {%- for column in outcomes %} and {{ driftline.encode_value(column, side) }} is not null {%- endfor %}
                    then 1 end
                ) as labelled_count,
                sum(row_hash % {{ constants.ROW_HASH_MODULUS }}) as hash_sum,
                sum({{ driftline.hash_row(outcomes, side) if outcomes else 0 }} % {{ constants.ROW_HASH_MODULUS }})
                    as label_hash_sum,
                sum(missing_hash % {{ constants.ROW_HASH_MODULUS }}) as missing_hash_sum,
                min(row_hash) as lowest_hash,
                min(seconds) as first_second
                {%- for column in monitor.presence_columns %},
                count({{ (driftline.cast_to_number if column.is_number else driftline.cast_to_category)(column, side) }})
                    as has_value_{{ column.index }}
                {%- endfor %}
                {%- for column in monitor.possible_counters %},
                min({{ driftline.cast_to_number(column, side) }}) as minimum_{{ column.index }}
                {%- endfor %}
            from ({{ driftline.select_fingerprinted_rows(monitor, side) }}) as hashed_rows
            group by bucket, row_hash % {{ constants.HASH_GROUP_COUNT }}
        ) as hash_groups
        group by bucket
    {% endcall %}
{% endfor %}
