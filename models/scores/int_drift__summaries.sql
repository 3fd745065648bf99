-- One row per monitor and window of this run, with the columns of drift_summary.
{% set constants = driftline.get_constants() %}
with
    features as (
        select
            monitor_id,
            window_id,
            count(drift_detected) as checked,
            count(case when drift_detected then 1 end) as drifted,
            {{ driftline.drift_share("drift_detected") }} as drift_share,
            min(status) as first_status,
            max(case when status = 'too_few_rows' then status end) as too_few,
            string_agg(
                concat(
                    '{"feature": ',
                    to_json(feature),
                    ', "drift_score": ',
                    drift_score,
                    ', "stattest": "',
                    stattest,
                    '"}'
                ),
                ', '
                order by feature
            ) filter (where drift_detected) as drifted_features
        from {{ ref("int_drift__verdicts") }}
        where segment_id = {{ constants.WHOLE_TABLE }} and role = 'feature'
        group by monitor_id, window_id
    ),

    alerts as (
        select monitor_id, window_id, count(*) as alerts
        from {{ ref("int_drift__findings") }}
        where severity <> 'info'
        group by monitor_id, window_id
    ),

    aucs as (
        select distinct
            monitor_id, window_id, auc, auc_low, auc_high, auc_without_artefacts, auc_alert_threshold
        from {{ ref("int_drift__adversarial") }}
    ),

    summaries as (
        select
            windows.*,
            model_version,
            case
                when production_rows = 0
                then 'no_data'
                when checked > 0 or is_total
                then 'ok'
                else coalesce(too_few, first_status)
            end as status,
            coalesce(checked, 0) as total_features_checked,
            coalesce(drifted, 0) as number_of_drifted_features,
            drift_share,
            drift_share_threshold,
            drift_share > drift_share_threshold as dataset_drift_detected,
            auc as adversarial_auc,
            auc_low as adversarial_auc_low,
            auc_high as adversarial_auc_high,
            auc_without_artefacts,
            auc_threshold,
            auc_alert_threshold,
            case
                when least(reference_rows, production_rows) >= min_rows then auc > auc_threshold
            end as adversarial_shift_detected,
            case
                when alerts > 0 then true when checked > 0 or (is_total and production_rows > 0) then false
            end as alert,
            coalesce(alerts, 0) as number_of_alerts,
            drifted_features,
            settings_id,
            production_id
        from {{ ref("int_drift__windows") }} as windows
        inner join {{ ref("int_drift__monitors") }} as monitors using (monitor_id)
        left join features using (monitor_id, window_id)
        left join alerts using (monitor_id, window_id)
        left join aucs using (monitor_id, window_id)
    )

select
    *,
    concat(
        '{"dataset_drift_detected": ',
        coalesce(cast(dataset_drift_detected as text), 'null'),
        ', "drift_share": ',
        coalesce(cast(drift_share as text), 'null'),
        ', "number_of_drifted_features": ',
        number_of_drifted_features,
        ', "total_features_checked": ',
        total_features_checked,
        ', "drifted_features": [',
        coalesce(drifted_features, ''),
        ']}'
    ) as report_json
from summaries
