-- One row per stored metric and segment of a window whose scores stay while its labels have changed.
{% set shared = "monitor, window_start, window_end, metric, reference_value, estimated_value, estimate_low, estimate_high, realized_value, labelled_rows, concept_drift_detected, note, computed_at, is_provisional, label_coverage, is_worse, alert_threshold, evidence, is_extrapolated, worse_since, severity" %}
{% set no_text, no_flag = driftline.cast_to_text("null"), "cast(null as boolean)" %}
with
    stored as (
        select
            {{ shared }},
            drift_detected,
            alert,
            task,
            is_task_inferred,
            {{ no_text }} as segment_column,
            {{ no_text }} as segment_value
        from ({{ driftline.select_stored("drift_performance") }}) as whole_windows
        union all
        select
            {{ shared }},
            {{ no_flag }},
            {{ no_flag }},
            {{ no_text }},
            {{ no_flag }},
            segment_column,
            segment_value
        from ({{ driftline.select_stored("drift_segment_performance") }}) as segments
    )

select stored.*, updates.labelled_rows as new_labelled_rows
from stored
inner join
    {{ ref("int_drift__window_updates") }} as updates
    on updates.monitor = stored.monitor
    and updates.window_end = stored.window_end
where updates.updates_metrics
