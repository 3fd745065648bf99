-- One row per monitor, side, segment, time bucket and group of outcomes: the sums from which metrics follow.
-- ROC AUC and PR AUC do not add up, so they have one row per window. A fixed reference has no window.
-- depends_on: {{ ref("int_drift__features") }}
{% set windows = ref("int_drift__windows") %}
{{
    driftline.declare_scans(
        {
            "monitor_id": "bigint",
            "is_reference": "boolean",
            "segment_id": "bigint",
            "bucket": "bigint",
            "window_id": "bigint",
            "is_labelled": "boolean",
            "predicted_class": "double",
            "actual_class": "double",
            "calibration_bin": "double",
            "sums": "double[]",
            "roc_auc": "double",
            "pr_auc": "double",
        }
    )
}}
{% for monitor in driftline.list_monitors() if monitor.task %}
    {% set segment_ids = [driftline.get_constants().WHOLE_TABLE] %}
    {% for column in monitor.list_columns("segment") %}
        {% do segment_ids.append("segment_" ~ column.index) %}
    {% endfor %}
    {% set window_range = ("windows.first_bucket", "windows.window_id") %}
    {% set baseline_range = ("windows.baseline_first_bucket", "windows.first_bucket - 1") %}
    {% for side in ([] if monitor.is_rolling else [monitor.reference]) + [monitor.recent_production] %}
        {% set is_reference = side.name == "reference" %}
        {% set auc_ranges = [(is_reference, none if is_reference else window_range)] + (
            [(true, baseline_range)] if monitor.is_rolling else []
        ) %}
        {% call driftline.add_scan(monitor) %}
            select * from (
                with outcomes as ({{ driftline.select_outcomes(monitor, side) }})
                {% for segment_id in segment_ids %}
                    {{ "union all" if not loop.first }}
                    select {{ monitor.monitor_id }} as monitor_id, {{ is_reference }} as is_reference, outcome_sums.*
                    from ({{ driftline.select_outcome_sums(monitor, segment_id) }}) as outcome_sums
                    {% for is_reference_auc, bucket_range in auc_ranges if monitor.task.rankings %}
                        union all
                        select {{ monitor.monitor_id }}, {{ is_reference_auc }}, outcome_aucs.*
                        from ({{ driftline.select_outcome_aucs(monitor, segment_id, windows, bucket_range) }}) as outcome_aucs
                    {% endfor %}
                {% endfor %}
            ) as losses
        {% endcall %}
    {% endfor %}
{% endfor %}
