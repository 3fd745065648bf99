-- One row per monitor, window and metric. A window whose scores stay still takes its new labels' verdicts.
-- depends_on: {{ ref("drift_features") }}
with
    metrics as (
        select * exclude (labelled_rows, label_coverage)
        from {{ ref("int_drift__performance") }}
        where segment_id = {{ driftline.get_constants().WHOLE_TABLE }} and feature is null
        union all by name
        select
            monitor_id,
            window_id,
            role || '_drift' as metric,
            drift_score as realized_value,
            note,
            drift_detected,
            alert
        from {{ ref("int_drift__verdicts") }}
        where role in ('prediction', 'target')
    ),

    computed as (
        select
            windows.monitor,
            window_start,
            windows.window_end,
            windows.labelled_rows,
            is_provisional,
            {{ driftline.compute_share("windows.labelled_rows", "production_rows") }} as label_coverage,
            metrics.*
        from metrics
        inner join {{ ref("int_drift__windows") }} as windows using (monitor_id, window_id)
        -- The drift of the prediction and of the target needs the old reference, and has no task.
        where is_stored or (updates_metrics and task is not null)
    )

{# The labels that arrive first are no random sample, so the target's drift has no verdict yet. #}
select
    {{
        driftline.list_report_columns(
            "computed", {"alert": "case when metric <> 'target_drift' or not is_provisional then alert end"}
        )
    }}
from computed
union all
select
    {{
        driftline.list_report_columns(
            "stored",
            {
                "labelled_rows": "windows.labelled_rows",
                "label_coverage": driftline.compute_share(
                    "windows.labelled_rows", "windows.production_rows"
                ),
                "is_provisional": "windows.is_provisional",
                "computed_at": "stored.computed_at",
            },
        )
    }}
from ({{ driftline.select_stored("drift_performance", "updated_windows") }}) as stored
left join {{ ref("int_drift__windows") }} as windows using (monitor, window_end)
left join computed using (monitor, window_end, metric)
where computed.metric is null
