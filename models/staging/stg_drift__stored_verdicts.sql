-- One row per stored verdict on a metric that this run's verdicts depend on: those of its own windows, those
-- that are worse, and the passes next to either. A version also reads those of the other versions.
-- depends_on: {{ ref("int_drift__features") }}
{% set shared = "monitor, window_end, metric, reference_value, estimated_value, estimate_low, estimate_high, realized_value, labelled_rows, note, is_worse, alert_threshold, evidence, is_extrapolated, worse_since, severity" %}
with
    metrics as (
        select {{ shared }}, cast(null as text) as segment_column, cast(null as text) as segment_value
        from ({{ driftline.select_stored("drift_performance", "evaluated_monitors") }}) as whole_windows
        where metric not in ('prediction_drift', 'target_drift')
        union all
        select {{ shared }}, segment_column, segment_value
        from ({{ driftline.select_stored("drift_segment_performance", "evaluated_monitors") }}) as segments
    ),

    verdicts as (
        select stored.*, windows.monitor is not null as is_planned
        from metrics as stored
        left join {{ ref("int_drift__windows") }} as windows using (monitor, window_end)
        where windows.monitor is not null or evidence in ('realized', 'best_case')
    ),

    neighbours as (
        select
            *,
            lag(is_planned or is_worse) over series as follows_needed,
            coalesce(lead(is_planned) over series, true) as precedes_needed
        from verdicts
        window series as (partition by monitor, segment_column, segment_value, metric order by window_end)
    )

select neighbours.*, summary.labels_id
from neighbours
inner join {{ ref("stg_drift__stored_windows") }} as summary using (monitor, window_end)
where is_planned or is_worse or follows_needed or precedes_needed
