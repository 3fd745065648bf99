-- One row per monitor and window that earlier runs stored, or began to store. drift_features is written first
-- and drift_summary last, so the two disagree about a window whose run was interrupted.
-- depends_on: {{ ref("stg_drift__relations") }}
with
    summary as ({{ driftline.select_stored("drift_summary") }}),

    features as (
        select
            monitor,
            window_end,
            max(computed_at) as computed_at,
            count(case when is_rebuild then 1 end) > 0 as is_rebuild,
            {{
                driftline.join_text(
                    "case when status = 'missing_column' and measure_of is null then feature end",
                    "feature",
                    driftline.get_constants().NAME_SEPARATOR,
                )
            }} as absent_features
        from ({{ driftline.select_stored("drift_features") }}) as stored
        group by monitor, window_end
    ),

    faults as (
        select distinct monitor, window_end
        from ({{ driftline.select_stored("drift_alerts") }}) as stored
        where requires_recovery
    ),

    provisional_flags as (
        select monitor, window_end, max(cast(is_provisional as integer)) = 1 as is_provisional
        from ({{ driftline.select_stored("drift_performance") }}) as stored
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
left join
    provisional_flags
    on provisional_flags.monitor = summary.monitor
    and provisional_flags.window_end = summary.window_end
left join faults on faults.monitor = summary.monitor and faults.window_end = summary.window_end
full outer join features on features.monitor = summary.monitor and features.window_end = summary.window_end
