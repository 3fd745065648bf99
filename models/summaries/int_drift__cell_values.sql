-- One row per side, feature, segment, time bucket and distinct value, in the few cells that could hide a
-- wider ECDF gap. `remainder` orders the large integers that round to one double.
{% set gaps, bucket_totals, run = (
    ref("int_drift__ecdf_gaps"),
    ref("int_drift__bucket_totals"),
    driftline.get_run(),
) %}
{% set ranges = run.read_value_ranges(gaps) if run %}
{{
    driftline.declare_scans(
        {
            "is_production": "boolean",
            "feature_id": "bigint",
            "segment_id": "bigint",
            "bucket": "bigint",
            "cell": "bigint",
            "value": "double",
            "remainder": "double",
            "row_count": "bigint",
        }
    )
}}
{% for monitor in driftline.list_monitors() %}
    {% set opened = monitor.features | selectattr("feature_id", "in", ranges) | list %}
    {% for side in monitor.sides %}
        {% for features in monitor.batch_features(
            side, opened, driftline.get_host().dialect.unpivots_features
        ) %}
            {% set parts, conditions, cells = [], {}, {} %}
            {% for feature in features %}
                {% set range, number = ranges[feature.feature_id], driftline.cast_to_number(
                    feature.column, side, keeps_nan=true
                ) %}
                {% set expressions = {"value": number} %}
                {% if feature.column.is_integer and range.has_rounded_integers %}
                    {% do expressions.update(
                        remainder=driftline.cast_to_double(
                            "cast(c"
                            ~ feature.column.index
                            ~ " as decimal(38, 0)) - cast("
                            ~ number
                            ~ " as decimal(38, 0))"
                        )
                    ) %}
                {% endif %}
                {% do parts.extend(driftline.list_parts(monitor, side, feature, expressions)) %}
                {% do conditions.update({feature.feature_id: driftline.render_is_between(feature, range)}) %}
                {% do cells.update({feature.feature_id: driftline.get_cell_index(feature)}) %}
            {% endfor %}
            {% call driftline.add_scan(monitor) %}
                select {{ side.name == "production" }}, feature_id, segment_id, bucket, cast(cell as bigint), value, coalesce(remainder, 0), row_count
                from (
                {% call(rows, feature_ids, names) driftline.select_parts(monitor, side, features, parts) %}
                        {% set keys = {"feature_id": feature_ids[0], "segment_id": driftline.get_constants().WHOLE_TABLE, "bucket": 0, "remainder": driftline.cast_to_double(0)} %}
                        select {{ driftline.list_part_keys(names, keys) }} cell, value, count(*) as row_count
                        from (
                            select *, {{ driftline.choose_by_feature(feature_ids, cells) }} as cell
                            from {{ rows }}
                            where {{ driftline.choose_by_feature(feature_ids, conditions) }}
                        ) as cells
                        where exists (
                            select 1
                            from {{ gaps }} as gaps
                            {% if "bucket" in names %}
                                inner join {{ bucket_totals }} as buckets
                                    on buckets.monitor_id = {{ monitor.monitor_id }}
                                    and buckets.bucket between coalesce(gaps.baseline_first_bucket, gaps.first_bucket) and gaps.window_id
                            {% endif %}
                            where {{ driftline.cast_to_double("gaps.cell") }} = cells.cell
                                {% for name in ("feature_id", "segment_id") %}
                                    and gaps.{{ name }} = {{ "cells." ~ name if name in names else keys[name] }}
                                {% endfor %}
                                {{ "and buckets.bucket = cells.bucket" if "bucket" in names }}
                        )
                        group by cell, {{ names | join(", ") }}
                {% endcall %}
                ) as opened
            {% endcall %}
        {% endfor %}
    {% endfor %}
{% endfor %}
