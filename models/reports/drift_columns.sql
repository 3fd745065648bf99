-- One row per monitor and column.
-- depends_on: {{ ref("drift_features") }}
{% set masked_ids = [] %}
{% for monitor in driftline.list_monitors() %}
    {% do masked_ids.extend(monitor.features | selectattr("is_masked") | map(attribute="feature_id")) %}
{% endfor %}
with
    checked as (
        select distinct monitor, lower(feature) as feature
        from ({{ driftline.select_stored("drift_features", "status = 'ok'", ["monitor", "feature"]) }})
    ),

    features as (
        select
            features.*,
            features.was_checked or checked.feature is not null as has_had_verdict,
            feature_id in ({{ masked_ids | join(", ") or "null" }}) as hides_values
        from {{ ref("int_drift__features") }} as features
        left join checked on checked.monitor = features.monitor and checked.feature = lower(features.feature)
    )

select
    monitor,
    feature as column_name,
    role,
    feature_id is not null as is_watched,
    feature_type,
    case when hides_values then {{ driftline.get_constants().MASKED_COLUMN_SQL }} else reason end as reason,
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
