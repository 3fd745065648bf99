-- One row per feature, segment, window and bin. All segments use the whole reference's bins.
-- planning/bins.py defines the codes in `bin_order`: deciles, or ranked categories.
{% set constants = driftline.get_constants() %}
{% set decile -%}
    case
        when cells.cell is null then case when cells.category is null then {{ constants.MISSING_NUMBER }} else {{ constants.UNREADABLE_NUMBER }} end
        else 0 {% for k in constants.DECILE_EDGES %} + cast(cells.cell >= edges.edge_{{ k }} as integer) {% endfor %}
    end
{%- endset %}
with
    edges as (select * from {{ ref("int_drift__ecdf_summaries") }}),

    reference_deciles as (
        select
            monitor_id,
            feature_id,
            segment_id,
            baseline_id,
            {{ decile }} as bin_order,
            sum(row_count) as row_count,
            min(low) as low,
            max(high) as high
        from {{ ref("int_drift__baseline_cells") }} as cells
        inner join edges using (feature_id, baseline_id)
        group by all
    ),

    -- A rolling baseline's range differs by window, so the rows outside it are counted by whole cells.
    production_deciles as (
        select
            monitor_id,
            cells.feature_id,
            segment_id,
            baseline_id,
            bucket,
            {{ decile }} as bin_order,
            sum(row_count) as row_count,
            sum(
                case
                    when not is_rolling
                    then outside_count
                    when low > highest or high < lowest
                    then row_count
                    else 0
                end
            ) as outside_count,
            min(low) as low,
            max(high) as high
        from {{ ref("int_drift__production_cells") }} as cells
        inner join
            edges on edges.feature_id = cells.feature_id and bucket between first_bucket and last_bucket
        group by all
    ),

    windows as (select monitor_id, baseline_id, window_id, first_bucket from {{ ref("int_drift__windows") }}),

    deciles as (
        select *, row_count as reference_count, 0 as production_count, 0 as outside_count
        from reference_deciles
        inner join windows using (monitor_id, baseline_id)
        union all by name
        select *, 0 as reference_count, row_count as production_count
        from production_deciles
        inner join windows using (monitor_id, baseline_id)
        where bucket between first_bucket and window_id
    ),

    categories as (
        select
            *,
            case
                when cell is null
                then {{ constants.MISSING_CATEGORY }}
                when cell = {{ constants.ABSENT_CATEGORIES_CELL }}
                then {{ constants.OTHER_CATEGORIES }}
                else
                    coalesce(
                        reference_rank,
                        least(
                            {{ constants.OTHER_CATEGORIES }},
                            {{ constants.COMMON_CATEGORY_COUNT }} + row_number() over (
                                partition by
                                    feature_id, segment_id, window_id, reference_rank is null and cell >= 0
                                order by production_count desc, category, cell
                            )
                        )
                    )
            end as bin_order
        from {{ ref("int_drift__category_proportions") }}
    ),

    decile_counts as (
        select
            feature_id,
            segment_id,
            window_id,
            bin_order,
            sum(reference_count) as reference_count,
            sum(production_count) as production_count,
            sum(outside_count) as outside_count,
            coalesce(min(case when reference_count > 0 then low end), min(low)) as low,
            coalesce(max(case when reference_count > 0 then high end), max(high)) as high
        from deciles
        group by feature_id, segment_id, window_id, bin_order
    ),

    -- A decile is one part of its bin, and so is each category of a pooled bin.
    parts as (
        select
            feature_id,
            segment_id,
            window_id,
            bin_order,
            case
                bin_order
                when {{ constants.MISSING_NUMBER }}
                then 'missing'
                when {{ constants.UNREADABLE_NUMBER }}
                then 'unreadable'
                else 'range'
            end as bin_kind,
            cast(null as text) as category,
            reference_count,
            production_count,
            outside_count,
            low,
            high
            {%- for side in ("reference", "production") %}
                ,
                {%- set count = "case when bin_order >= 0 then " ~ side ~ "_count end" %}
                {{
                    driftline.compute_share(
                        count, "sum(" ~ count ~ ") over (partition by feature_id, segment_id, window_id)"
                    )
                }} as {{ side }}_share
            {%- endfor %}
        from decile_counts
        union all
        select
            feature_id,
            segment_id,
            window_id,
            bin_order,
            case
                when bin_order = {{ constants.MISSING_CATEGORY }}
                then 'missing'
                when bin_order = {{ constants.OTHER_CATEGORIES }}
                then 'other'
                when reference_count = 0
                then 'new_category'
                else 'category'
            end,
            case when bin_order <= {{ constants.LISTED_CATEGORY_COUNT }} then category end,
            reference_count,
            production_count,
            0,
            null,
            null,
            reference_share,
            production_share
        from categories
    )

select
    feature_id,
    segment_id,
    window_id,
    bin_order,
    bin_kind,
    category,
    low,
    high,
    sum(reference_count) as reference_count,
    sum(production_count) as production_count,
    sum(outside_count) as outside_count,
    sum(reference_share) as reference_share,
    sum(production_share) as production_share,
    case
        when count(reference_share + production_share) > 0
        then {{ driftline.sum_half_differences("reference_share", "production_share") }}
    end as contribution
from parts
group by all
