-- One row per monitor and column.
with
    -- The reference's cells have no text if a feature has too many categories to show.
    unlabelled as (
        select feature_id
        from {{ ref("int_drift__reference_cells") }}
        where cell is not null
        group by feature_id
        having count(category) = 0
    ),

    checked as (
        select distinct monitor, lower(feature) as feature
        from {{ ref("drift_features") }}
        where status = 'ok'
    ),

    features as (
        select
            features.*,
            features.was_checked or checked.feature is not null as has_had_verdict,
            features.is_masked or (not is_ordered and unlabelled.feature_id is not null) as hides_values
        from {{ ref("int_drift__features") }} as features
        left join unlabelled on unlabelled.feature_id = features.feature_id
        left join checked on checked.monitor = features.monitor and checked.feature = lower(features.feature)
    )

select
    monitor,
    feature as column_name,
    role,
    feature_id is not null as is_watched,
    feature_type,
    case
        when hides_values
        then {{ driftline.quote_literal(driftline.get_constants().MASKED_COLUMN) }}
        else reason
    end as reason,
    reference_column,
    reference_type,
    production_type,
    previous_production_type,
    changed_at,
    coalesce(hides_values, false) as is_masked,
    is_lost,
    has_had_verdict as was_checked,
    is_required
from features
