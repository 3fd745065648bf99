-- One row per monitor and window that earlier runs stored, or began to store. drift_features is written first
-- and drift_summary last, so the two disagree about a window whose run was interrupted.
-- depends_on: {{ ref("stg_drift__relations") }}
{% set absent_feature = "case when status = 'missing_column' and measure_of is null then feature end" %}
{% set feature_columns = ["monitor", "window_end", "computed_at", "is_rebuild", "feature"] %}
with
    summary as ({{ driftline.select_stored("drift_summary") }}),

    features as (
        select
            monitor,
            window_end,
            max(computed_at) as computed_at,
            bool_or(is_rebuild) as is_rebuild,
            list(feature) filter (where feature is not null) as absent_features
        from
            (
                {{
                    driftline.select_stored(
                        "drift_features", columns=feature_columns, values={"feature": absent_feature}
                    )
                }}
            )
        group by monitor, window_end
    ),

    faults as (
        select distinct monitor, window_end
        from ({{ driftline.select_stored("drift_alerts") }}) as stored
        where requires_recovery
    ),

    provisional_flags as (
        select monitor, window_end, bool_or(is_provisional) as is_provisional
        from
            (
                {{
                    driftline.select_stored(
                        "drift_performance", columns=["monitor", "window_end", "is_provisional"]
                    )
                }}
            ) as stored
        group by monitor, window_end
    )

select
    summary.*,
    features.monitor as features_monitor,
    features.absent_features,
    provisional_flags.is_provisional,
    faults.monitor is not null as requires_recovery,
    coalesce(summary.computed_at = features.computed_at, false) as is_complete,
    coalesce(features.is_rebuild, false)
    and not coalesce(summary.computed_at = features.computed_at, false) as is_interrupted_rebuild
from summary
left join provisional_flags using (monitor, window_end)
left join faults using (monitor, window_end)
full outer join features on features.monitor = summary.monitor and features.window_end = summary.window_end
