-- One row per monitor and segment, from either side. A segment of a redacted column has an alias.
-- depends_on: {{ ref("int_drift__windows") }}
{{
    driftline.declare_scans(
        {"monitor_id": "bigint", "segment_id": "bigint", "segment_column": "text", "segment_value": "text"}
    )
}}
{% for monitor in driftline.list_monitors() %}
    {% for column in monitor.list_columns("segment") %}
        {% call driftline.add_scan(monitor) %}
            select distinct {{ monitor.monitor_id }}, segment_id, {{ driftline.quote_literal(column.name) }}, segment_value
            from (
                {% for side in monitor.sides %}
                    {{ "union all" if not loop.first }}
                    select
                        {{ driftline.get_segment_id(column, side) }} as segment_id,
                        {% set text = driftline.cast_to_category(column, side) %}
                        {{ driftline.get_run().aliases.render_alias(text) if monitor.privacy.is_redacted(column.name) else text }} as segment_value
                    from (
                        select distinct c{{ column.index }}
                        from ({{ driftline.select_side_rows(monitor, side, [column]) }}) as side_rows
                    ) as raw_values
                {% endfor %}
            ) as both_sides
        {% endcall %}
    {% endfor %}
{% endfor %}
