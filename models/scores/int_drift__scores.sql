-- One row per feature, segment and window: its distances, its status and the textbook verdict.
{% set constants = driftline.get_constants() %}
{% set keys = "feature_id, segment_id, window_id" %}
with
    binned as (
        select
            {{ keys }},
            {% for side in ("reference", "production") %}
                sum({{ side }}_count) as {{ side }}_rows,
                sum(case when bin_order >= 0 then {{ side }}_count else 0 end) as {{ side }}_values,
                sum(
                    case when bin_kind in ('missing', 'unreadable') then {{ side }}_count else 0 end
                ) as {{ side }}_missing,
                sum(
                    case when bin_kind = 'unreadable' then {{ side }}_count else 0 end
                ) as {{ side }}_unreadable,
            {% endfor %}
            sum(outside_count) as outside_count,
            {{ driftline.psi("reference_share", "production_share") }} as psi,
            {{ driftline.js_distance("reference_share", "production_share") }} as js_distance
        from {{ ref("int_drift__bins") }}
        group by {{ keys }}
    ),

    categorical as (
        select
            {{ keys }},
            {{ driftline.tvd("reference_share", "production_share") }} as tvd,
            {{ driftline.js_distance("reference_share", "production_share") }} as js_distance,
            sum(
                case when cell is not null and reference_count = 0 then production_count else 0 end
            ) as new_count,
            sum(case when cell is not null and reference_count = 0 then 1 else 0 end) as new_categories,
            sum(
                case when cell is not null and production_count = 0 then categories else 0 end
            ) as vanished_categories
        from {{ ref("int_drift__category_proportions") }}
        group by {{ keys }}
    ),

    counted as (
        select
            binned.*,
            features.* exclude (feature_id),
            windows.window_start,
            windows.window_end,
            windows.is_stored,
            monitors.is_rebuild,
            windows.production_rows as window_rows,
            features.production_type is not null as is_present,
            reference_values > 0 and production_values > 0 as has_scores,
            case
                when windows.production_rows = 0
                then 'no_data'
                when windows.baseline_first_bucket = windows.first_bucket
                then 'no_history'
                when features.production_type is null
                then 'missing_column'
                when
                    binned.reference_rows = 0
                    or (binned.production_rows = 0 and segment_id <> {{ constants.WHOLE_TABLE }})
                then 'no_data'
                when reference_values = 0 or production_values = 0
                then 'all_missing'
                when least(reference_values, production_values) < monitors.min_rows
                then 'too_few_rows'
                else 'ok'
            end as status
        from binned
        inner join {{ ref("int_drift__features") }} as features using (feature_id)
        inner join {{ ref("int_drift__monitors") }} as monitors using (monitor_id)
        inner join {{ ref("int_drift__windows") }} as windows using (monitor_id, window_id)
    )

select
    {{ keys }},
    monitor_id,
    monitor,
    window_start,
    window_end,
    is_stored,
    is_rebuild,
    feature,
    role,
    feature_type,
    measure_of,
    status,
    stattest,
    case when has_scores then coalesce(content.effect, ks.statistic, categorical.tvd) end as drift_score,
    coalesce(content.p_value, ks.p_value) as p_value,
    threshold,
    case
        when status = 'ok'
        then coalesce(content.p_value < threshold, ks.p_value < threshold, categorical.tvd > threshold)
    end as drift_detected,
    case when has_scores and not is_content then psi end as psi,
    case
        when has_scores and not is_content
        then least(1, coalesce(categorical.js_distance, counted.js_distance))
    end as js_distance,
    ks.wasserstein_distance,
    cast(reference_rows as bigint) as reference_rows,
    cast(
        case
            when is_present or segment_id <> {{ constants.WHOLE_TABLE }} then production_rows else window_rows
        end as bigint
    ) as production_rows,
    {{ driftline.compute_share("reference_missing", "reference_rows") }} as reference_missing_share,
    {{ driftline.compute_share("production_missing", "production_rows") }} as production_missing_share,
    {{ driftline.compute_share("reference_unreadable", "reference_rows") }} as reference_unreadable_share,
    case
        when is_ordered then {{ driftline.compute_share("production_unreadable", "production_rows") }}
    end as unreadable_share,
    case
        when is_ordered and has_scores and not is_content
        then {{ driftline.compute_share("outside_count", "production_values") }}
    end as out_of_range_share,
    {{ driftline.compute_share("categorical.new_count", "production_rows") }} as new_category_share,
    cast(case when has_scores then categorical.new_categories end as bigint) as new_categories,
    cast(case when has_scores then categorical.vanished_categories end as bigint) as vanished_categories,
    accepted_reason
from counted
left join categorical using ({{ keys }})
left join {{ ref("int_drift__ks_tests") }} as ks using ({{ keys }})
left join {{ ref("int_drift__content_tests") }} as content using (feature_id, window_id)
