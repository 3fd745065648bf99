-- One row per monitor, window and alert. A recomputed window can join or split two episodes, so a monitor's
-- stored alerts are written again with the new ones.
-- depends_on: {{ ref("drift_features") }}
{% set key = "feature, segment_column, segment_value, kind" %}
with
    alerts as (
        select {{ driftline.list_report_columns("new_alerts", {"first_seen_at": "null"}) }}
        from {{ ref("int_drift__findings") }} as new_alerts
        where kind is not null and (is_stored or (updates_metrics and kind = 'performance'))
        union all
        select stored.*
        from {{ ref("stg_drift__stored_alerts") }} as stored
        left join {{ ref("int_drift__windows") }} as windows using (monitor, window_end)
        where not (coalesce(updates_metrics, false) and kind = 'performance')
    ),

    numbered_windows as (
        select
            monitor, window_end, row_number() over (partition by monitor order by window_end) as window_number
        from
            (
                select monitor, window_end
                from {{ ref("int_drift__windows") }}
                union
                select monitor, window_end
                from {{ ref("stg_drift__stored_windows") }}
                where monitor in (select monitor from {{ ref("int_drift__monitors") }} where not is_rebuild)
            ) as all_windows
    ),

    episodes as (
        select
            alerts.*,
            window_number
            - row_number() over (partition by alerts.monitor, {{ key }} order by alerts.window_end) as episode
        from alerts
        left join numbered_windows using (monitor, window_end)
    )

select
    {{
        driftline.list_report_columns(
            "episodes",
            {
                "first_seen_at": "min(window_end) over (partition by monitor, " ~ key ~ ", episode)",
                "computed_at": "computed_at",
            },
        )
    }}
from episodes
