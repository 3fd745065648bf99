# The public tables on the model's performance. The rules at the top of reports.yml apply.
version: 2

models:
  - name: drift_performance
    config:
      <<: &on
        enabled: "{{ var('drift_monitors', none) not in (none, {}) }}"
      meta: {keeps_computed_at: true}
    description: One row per monitor, window and metric.
    columns:
      - &monitor {name: monitor, data_type: text, description: The monitor's name in drift_monitors.}
      - &start {name: window_start, data_type: timestamp, description: "First instant of the window, in the monitor's time zone."}
      - &end {name: window_end, data_type: timestamp, description: First instant after the window. With the monitor it identifies the window.}
      - {name: metric, data_type: text, description: "prediction_drift or target_drift; mae, rmse, bias, mape or r2; accuracy, precision, recall, specificity, f1, roc_auc, pr_auc, log_loss or calibration_error."}
      - &reference_value {name: reference_value, data_type: double, description: "The metric on the reference. While it is worse under a rolling baseline, on the baseline from before worse_since."}
      - &estimated_value {name: estimated_value, data_type: double, description: "The metric expected in this window if only the features moved. Needs no production labels."}
      - &estimate_low {name: estimate_low, data_type: double, description: "Lower end of the estimate's interval. NULL if it is unknown how the error varies between windows."}
      - &estimate_high {name: estimate_high, data_type: double, description: Upper end of the estimate's interval.}
      - {name: realized_value, data_type: double, description: "The metric on the window's labelled rows, or the drift score of the prediction or target."}
      - &labelled {name: labelled_rows, data_type: bigint, description: Production rows with a target and a prediction. NULL without target_column.}
      - &concept_drift_detected {name: concept_drift_detected, data_type: boolean, description: Whether the realized value is outside the estimate's interval.}
      - {name: drift_detected, data_type: boolean, description: The textbook verdict for prediction_drift and target_drift.}
      - &alert {name: alert, data_type: boolean, description: "The calibrated verdict: should somebody look?"}
      - {name: note, data_type: text, description: "Why there is no estimate or interval, that it is an extrapolation, that drift is expected to be harmless, or the note on prediction or target drift."}
      - &computed {name: computed_at, data_type: timestamp, description: "Start of the run that computed the row, in UTC."}
      - &provisional {name: is_provisional, data_type: boolean, description: "Whether some of the window's labels have yet to arrive. NULL without target_column."}
      - &coverage {name: label_coverage, data_type: double, description: The share of the rows that are labelled.}
      - &worse {name: is_worse, data_type: boolean, description: "Whether the metric is past its threshold or metric_limits, or has not recovered from an earlier window. Only complete labels make it false. NULL without a verdict."}
      - &threshold {name: alert_threshold, data_type: double, description: "The worst value that one window may have. For bias, it is a magnitude."}
      - {name: task, data_type: text, description: "regression, binary or multiclass."}
      - {name: is_task_inferred, data_type: boolean, description: Whether the task comes from the reference rather than from the settings.}
      - &evidence {name: evidence, data_type: text, description: "What is_worse follows from: realized, best_case (incomplete labels, with every unlabelled prediction counted as right) or estimated."}
      - &extrapolated {name: is_extrapolated, data_type: boolean, description: "Whether so much of the window is unlike the reference that its estimate is unreliable."}
      - &worse_since {name: worse_since, data_type: timestamp, description: "End of the first window in which labels showed the metric past its threshold, if it has not recovered since."}
      - &severity {name: severity, data_type: text, description: "critical or warning if the metric alerts, before accepted applies."}

  - name: drift_segment_performance
    config:
      <<: *on
      meta: {keeps_computed_at: true}
    description: One row per monitor, window, segment with rows, and metric.
    columns:
      - *monitor
      - *start
      - *end
      - {name: segment_column, data_type: text, description: A column in segments.}
      - {name: segment_value, data_type: text, description: Its value. NULL for the rows that lack one.}
      - {name: metric, data_type: text, description: A metric of the model's task.}
      - *reference_value
      - *estimated_value
      - *estimate_low
      - *estimate_high
      - {name: realized_value, data_type: double, description: The metric on the segment's labelled rows.}
      - *labelled
      - *concept_drift_detected
      - *provisional
      - *coverage
      - *worse
      - *threshold
      - {name: note, data_type: text, description: "Why there is no estimate or interval, or that it is an extrapolation."}
      - *computed
      - *evidence
      - *extrapolated
      - *worse_since
      - *severity

  - name: drift_feature_impact
    config: *on
    description: One row per monitor, window with an estimate, and feature.
    columns:
      - *monitor
      - *start
      - *end
      - {name: feature, data_type: text, description: The feature's name.}
      - {name: metric, data_type: text, description: "mae for regression, and accuracy for classification."}
      - {name: expected_change, data_type: double, description: "The change in the metric that this feature's drift accounts for. Positive is a rise."}
      - {name: impact_rank, data_type: bigint, description: 1 for the feature that is expected to do the most harm.}
      - {name: is_harmless, data_type: boolean, description: "Whether its drift is expected to do no harm that matters. NULL if it cannot be told."}
      - *computed
