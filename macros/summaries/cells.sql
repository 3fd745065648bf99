{#- Both sides are summarised as counts per cell. For a numeric feature the cells are narrow ranges,
    and their counts, lows and highs are its ECDF. For a categorical one each category is a cell.
    Missing values have no cell; among them, unreadable text has the category 'unreadable'. -#}
{% macro declare_cell_scans(is_reference) %}
    {% do return(
        driftline.declare_scans(
            {
                "feature_id": "bigint",
                "segment_id": "bigint",
                "bucket": "bigint",
                "cell": "bigint",
                "category": "text",
                "low": "double",
                "high": "double",
                "row_count": "bigint",
                "outside_count": "bigint",
            },
            is_cached=is_reference,
            is_shared=is_reference,
        )
    ) %}
{% endmacro %}

{#- Adds the scans that count a side's cells. Production is also given the ranges of the reference's cells. -#}
{% macro scan_cells(monitor, side, reference_ranges={}) %}
    {%- for features in monitor.batch_features(
        side, monitor.features, driftline.get_host().dialect.unpivots_features
    ) -%}
        {%- set terms = {"value": {}, "category": {}, "cell": {}, "is_outside": {}, "label": {}} -%}
        {%- for feature in features -%}
            {%- set own, range = driftline[feature.type.cell_macro](feature, side), reference_ranges.get(
                feature.feature_id
            ) -%}
            {#- A masked column's text never leaves the scan. An ordered feature has only the mark 'unreadable'. -#}
            {%- if feature.is_masked and not feature.type.is_ordered -%}
                {%- do own.update(label=driftline.cast_to_text("null")) -%}
            {%- endif -%}
            {%- if range and feature.type.is_ordered -%}
                {%- do own.update(is_outside="not " ~ driftline.render_is_between(feature, range)) -%}
            {%- endif -%}
            {%- for name in own -%}
                {%- do terms[name].update({feature.feature_id: own[name]}) -%}
            {%- endfor -%}
        {%- endfor -%}
        {%- set last_cell = driftline.render_double(driftline.get_constants().HASH_RANGE) -%}
        {% call driftline.add_scan(monitor) %}
            select
                cast(feature_id as bigint) as feature_id,
                cast(segment_id as bigint) as segment_id,
                cast(bucket as bigint) as bucket,
                cast(case when abs(cell) > {{ last_cell }} then sign(cell) * {{ last_cell }} else cell end as bigint) as cell,
                {{ driftline.choose_by_feature(terms.cell | list, terms.label, "category") }} as category,
                low,
                high,
                cast(row_count as bigint) as row_count,
                cast(outside_count as bigint) as outside_count
            from ({{ driftline.count_cells(monitor, side, features, terms) }}) as cells
        {% endcall %}
    {%- endfor -%}
{% endmacro %}

{#- Where values repeat, it is faster to count them first and find each one's cell once. Features of one type
    share a column for those raw values. -#}
{% macro count_cells(monitor, side, features, terms) -%}
    {%- set parts, raw_names, discrete = [], {}, features | selectattr("is_discrete") | list -%}
    {%- set no_text, no_number = driftline.cast_to_text("null"), driftline.cast_to_double("null") -%}
    {%- for feature in features -%}
        {%- set expressions = {} -%}
        {%- if feature.is_discrete -%}
            {%- set name = raw_names.setdefault(feature.get_raw_type(side), "raw_" ~ raw_names | length) -%}
            {%- do expressions.update({name: "c" ~ feature.column.index}) -%}
        {%- else -%}
            {%- for name in ("value", "category") if feature.feature_id in terms[name] -%}
                {%- do expressions.update({name: terms[name][feature.feature_id]}) -%}
            {%- endfor -%}
        {%- endif -%}
        {%- do parts.extend(driftline.list_parts(monitor, side, feature, expressions)) -%}
    {%- endfor -%}
    {%- set discrete_ids = discrete | map(attribute="feature_id") | list -%}
    {%- set counted -%}
        {%- call(rows, feature_ids, names) driftline.select_parts(monitor, side, features, parts) -%}
            {%- set keys = dict({}.fromkeys(raw_names.values(), "null"), feature_id=feature_ids[0], segment_id=driftline.get_constants().WHOLE_TABLE, bucket=0, category=no_text, cell=no_number) -%}
            {%- set continuous_ids = feature_ids | reject("in", discrete_ids) | list -%}
            {%- set names = names + (["cell"] if continuous_ids else []) -%}
            select
                {{ driftline.list_part_keys(names, keys) }}
                {%- if continuous_ids %}
                    min(value) as low,
                    max(value) as high,
                    {{ "count(case when " ~ driftline.choose_by_feature(continuous_ids, terms.is_outside, "false") ~ " then 1 end)" if terms.is_outside else 0 }} as outside_count,
                {%- else %} {{ no_number }} as low, {{ no_number }} as high, 0 as outside_count,
                {%- endif %}
                count(*) as row_count
            from (
                select * {{ ", " ~ driftline.choose_by_feature(continuous_ids, terms.cell) ~ " as cell" if continuous_ids }}
                from {{ rows }}
            ) as located
            group by {{ names | select("in", keys) | join(", ") }}
        {%- endcall -%}
    {%- endset -%}
    {%- if not discrete -%} {{ counted }}
    {%- else -%}
        {%- set is_discrete = "feature_id in (" ~ discrete_ids | join(", ") ~ ")" -%}
        select
            feature_id,
            segment_id,
            bucket,
            cell,
            category,
            min(coalesce(low, value)) as low,
            max(coalesce(high, value)) as high,
            sum(row_count) as row_count,
            sum(
                case
                    when {{ driftline.choose_by_feature(discrete_ids, terms.is_outside, "false") }}
                    then row_count
                    else outside_count
                end
            ) as outside_count
        from
            (
                select
                    feature_id,
                    segment_id,
                    bucket,
                    category,
                    value,
                    low,
                    high,
                    row_count,
                    outside_count,
                    case
                        when {{ is_discrete }}
                        then {{ driftline.choose_by_feature(discrete_ids, terms.cell) }}
                        else cell
                    end as cell
                from
                    (
                        select
                            feature_id,
                            segment_id,
                            bucket,
                            cell,
                            low,
                            high,
                            row_count,
                            outside_count,
                            case
                                when {{ is_discrete }}
                                then {{ driftline.choose_by_feature(discrete_ids, terms.value) }}
                            end as value,
                            case
                                when {{ is_discrete }}
                                then {{ driftline.choose_by_feature(discrete_ids, terms.category, no_text) }}
                                else category
                            end as category
                        from
                            (
                                select
                                    *
                                    {%- for feature in discrete %}
                                        ,
                                        {{ raw_names[feature.get_raw_type(side)] }}
                                        as c{{ feature.column.index }}
                                    {%- endfor %}
                                from ({{ counted }}) as counted
                            ) as raw_values
                    ) as read_values
            ) as located
        group by feature_id, segment_id, bucket, cell, category
    {%- endif -%}
{%- endmacro %}

{#- The condition that a feature's `value` is in a range of its values. -#}
{% macro render_is_between(feature, range) -%}
    {%- set bounds = (
        driftline.render_double(range.lowest) ~ " and " ~ driftline.render_double(range.highest)
    ) -%}
    value between {{ driftline.hide_sql(bounds, feature.is_personal) }}
{%- endmacro %}

{#- A feature type's `cell_macro` returns the expressions for a row's `value` and, if it has one, its `category`,
    and for the `cell` that follows from those two columns. -#}
{% macro assign_category_cells(feature, side) %}
    {% set value = driftline.encode_value(feature.column, side, side.name == "production") %}
    {% do return(
        {
            "value": value,
            "category": driftline.cast_to_category(feature.column, side),
            "cell": "case when category is not null then "
            ~ driftline.encode_category("category")
            ~ " end",
        }
    ) %}
{% endmacro %}

{% macro assign_numeric_cells(feature, side) %}
    {% set number = driftline.cast_to_number(feature.column, side) %}
    {% set terms = {
        "value": number,
        "cell": driftline.get_cell_index(feature),
    } %}
    {% if feature.has_categories(side) %}
        {% set category -%}
            case
                when
                    {{ number }} is null
                    and lower(trim({{ driftline.cast_to_text("c" ~ feature.column.index) }}))
                    not in ('', 'na', 'n/a', 'nan', 'null', 'none')
                then 'unreadable'
            end
        {%- endset %}
        {% do terms.update(category=category) %}
    {% endif %}
    {% do return(terms) %}
{% endmacro %}
