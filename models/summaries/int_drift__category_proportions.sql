-- One row per categorical feature, segment, window and category. Missing is a category, with no cell.
-- Beyond the reference's commonest, the categories that a window lacks share one row, which changes
-- neither TVD nor the Jensen-Shannon distance. A masked category has a cell and no text.
{% set constants = driftline.get_constants() %}
with
    features as (
        select feature_id, monitor_id, role, is_shown
        from {{ ref("int_drift__features") }}
        where not is_ordered and monitor_id in ({{ driftline.list_monitor_ids() }})
    ),

    windows as (select monitor_id, window_id, first_bucket, baseline_id from {{ ref("int_drift__windows") }}),

    -- The text of these cells is shown if a side has enough rows. All cells of a named column are shown.
    shown as (select feature_id, cell, min_row_count from {{ ref("int_drift__shown_categories") }}),

    -- A target that has not arrived yet is no category.
    reference as (
        select
            features.monitor_id,
            cells.feature_id,
            segment_id,
            baseline_id,
            coalesce(cells.cell, {{ constants.MISSING_CATEGORY_CELL }}) as cell,
            case when is_shown or row_count >= min_row_count then category end as category,
            row_count
        from {{ ref("int_drift__baseline_cells") }} as cells
        inner join features using (feature_id)
        left join shown using (feature_id, cell)
        where cells.cell is not null or features.role <> 'target'
    ),

    production as (
        select
            cells.feature_id,
            segment_id,
            baseline_id,
            window_id,
            coalesce(cell, {{ constants.MISSING_CATEGORY_CELL }}) as cell,
            category,
            row_count
        from {{ ref("int_drift__production_cells") }} as cells
        inner join features using (feature_id)
        inner join
            windows
            on windows.monitor_id = features.monitor_id
            and cells.bucket between windows.first_bucket and windows.window_id
        where cell is not null or features.role <> 'target'
    ),

    commonest as (
        select
            feature_id,
            baseline_id,
            cell,
            row_number() over (
                partition by feature_id, baseline_id order by row_count desc, category, cell
            ) as reference_rank
        from reference
        where segment_id = {{ constants.WHOLE_TABLE }} and cell >= 0
        qualify reference_rank <= {{ constants.COMMON_CATEGORY_COUNT }}
    ),

    listed as (
        select
            feature_id,
            segment_id,
            baseline_id,
            window_id,
            cell,
            min(category) as category,
            sum(row_count) as production_count
        from
            (
                select *
                from production
                union all
                select feature_id, segment_id, baseline_id, window_id, cell, category, 0
                from reference
                left join commonest using (feature_id, baseline_id, cell)
                inner join windows using (monitor_id, baseline_id)
                where reference_rank is not null or cell = {{ constants.MISSING_CATEGORY_CELL }}
            ) as both_sides
        group by feature_id, segment_id, baseline_id, window_id, cell
    ),

    paired as (
        select
            feature_id,
            segment_id,
            baseline_id,
            window_id,
            cell,
            case
                when is_shown or production_count >= min_row_count or reference.category is not null
                then listed.category
            end as category,
            production_count,
            coalesce(reference.row_count, 0) as reference_count,
            reference_rank
        from listed
        inner join features using (feature_id)
        left join shown using (feature_id, cell)
        left join reference using (feature_id, segment_id, baseline_id, cell)
        left join commonest using (feature_id, baseline_id, cell)
    ),

    reference_totals as (
        select
            monitor_id,
            feature_id,
            segment_id,
            baseline_id,
            sum(row_count) as row_count,
            count(*) as categories
        from reference
        group by monitor_id, feature_id, segment_id, baseline_id
    ),

    paired_totals as (
        select
            feature_id,
            segment_id,
            window_id,
            sum(production_count) as production_count,
            sum(reference_count) as reference_count,
            count(case when reference_count > 0 then 1 end) as categories
        from paired
        group by feature_id, segment_id, window_id
    ),

    counts as (
        select *, 1 as categories
        from paired
        union all
        select
            feature_id,
            segment_id,
            baseline_id,
            window_id,
            {{ constants.ABSENT_CATEGORIES_CELL }},
            null,
            0,
            totals.row_count - coalesce(paired_totals.reference_count, 0),
            null,
            totals.categories - coalesce(paired_totals.categories, 0)
        from reference_totals as totals
        inner join windows using (monitor_id, baseline_id)
        left join paired_totals using (feature_id, segment_id, window_id)
        where totals.row_count > coalesce(paired_totals.reference_count, 0)
    )

select
    feature_id,
    segment_id,
    window_id,
    nullif(counts.cell, {{ constants.MISSING_CATEGORY_CELL }}) as cell,
    counts.category,
    counts.categories,
    counts.reference_rank,
    cast(counts.reference_count as bigint) as reference_count,
    cast(counts.production_count as bigint) as production_count,
    {{ driftline.compute_share("counts.reference_count", "reference_totals.row_count") }} as reference_share,
    {{ driftline.compute_share("counts.production_count", "paired_totals.production_count") }}
    as production_share
from counts
left join reference_totals using (feature_id, segment_id, baseline_id)
left join paired_totals using (feature_id, segment_id, window_id)
