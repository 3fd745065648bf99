-- One row per monitor, window, feature and bin.
-- depends_on: {{ ref("drift_features") }}
{% set constants = driftline.get_constants() %}
with
    bins as (
        select
            *,
            case when abs(low) < 1e308 then low end as bin_lower,
            case when abs(high) < 1e308 then high end as bin_upper,
            min(case when reference_count > 0 and bin_kind = 'range' then low end) over (
                partition by feature_id, window_id
            ) as lowest,
            max(case when reference_count > 0 and bin_kind = 'range' then high end) over (
                partition by feature_id, window_id
            ) as highest
        from {{ ref("int_drift__bins") }}
        where segment_id = {{ constants.WHOLE_TABLE }} and bin_order >= 0
    )

select
    features.monitor,
    windows.window_start,
    windows.window_end,
    features.feature,
    -- The outer deciles also hold whatever lies beyond the reference.
    case
        when bin_kind = 'missing'
        then '(missing)'
        when bin_kind = 'other'
        then '(other)'
        when bin_kind <> 'range'
        then coalesce(category, 'value ' || cast(bin_order as text))
        when is_masked
        then 'value ' || cast(bin_order + 1 as text)
        when bin_order = {{ constants.FIRST_DECILE }} and reference_count > 0
        then 'up to ' || printf('%.6g', high)
        when bin_order = {{ constants.LAST_DECILE }} and reference_count > 0
        then printf('%.6g', low) || ' and over'
        when high < lowest
        then 'below ' || printf('%.6g', lowest)
        when low > highest
        then 'above ' || printf('%.6g', highest)
        when low = high
        then printf('%.6g', low)
        else printf('%.6g', low) || ' to ' || printf('%.6g', high)
    end as bin,
    bin_order,
    bin_kind,
    case when reference_count > 0 and not is_masked then bin_lower end as bin_lower,
    case when reference_count > 0 and not is_masked then bin_upper end as bin_upper,
    reference_share,
    production_share,
    contribution
from bins
inner join {{ ref("int_drift__features") }} as features using (feature_id)
inner join {{ ref("int_drift__windows") }} as windows using (monitor_id, window_id)
where windows.is_stored and windows.reference_rows > 0 and not features.is_content
