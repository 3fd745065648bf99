# The public tables. `meta` tells runtime/reports.py how to write each.
# A release may add columns here; it never removes, renames or retypes one.
version: 2

models:
  - name: drift_summary
    config:
      <<: &on
        enabled: "{{ var('drift_monitors', none) not in (none, {}) }}"
      meta: {keeps_computed_at: true}
    description: One row per monitor and window. A window counts as stored once it is here.
    columns:
      - &monitor {name: monitor, data_type: text, description: The monitor's name in drift_monitors.}
      - &start {name: window_start, data_type: timestamp, description: "First instant of the window, in the monitor's time zone."}
      - &end {name: window_end, data_type: timestamp, description: First instant after the window. With the monitor it identifies the window.}
      - &status {name: status, data_type: text, description: "ok, or why there is no verdict: no_data, too_few_rows, all_missing, missing_column, no_history. In drift_latest also error or retired."}
      - &reference_rows {name: reference_rows, data_type: bigint, description: Reference rows compared.}
      - &production_rows {name: production_rows, data_type: bigint, description: "Production rows compared. Windows may overlap, so do not sum it over them."}
      - &undated_rows {name: undated_rows, data_type: bigint, description: "Rows of the whole production table with no readable time, which are in no window."}
      - &labelled {name: labelled_rows, data_type: bigint, description: Production rows with a target and a prediction. NULL without target_column.}
      - &total_features_checked {name: total_features_checked, data_type: integer, description: Features with a verdict.}
      - &number_of_drifted_features {name: number_of_drifted_features, data_type: integer, description: Features with drift_detected.}
      - &drift_share {name: drift_share, data_type: double, description: Drifted features divided by checked features.}
      - &drift_share_threshold {name: drift_share_threshold, data_type: double, description: The monitor's drift_share_threshold.}
      - &dataset_drift_detected {name: dataset_drift_detected, data_type: boolean, description: Whether drift_share is above its threshold.}
      - &auc {name: adversarial_auc, data_type: double, description: Cross-validated AUC of a classifier that tells the two sides apart. About 0.5 means alike.}
      - &auc_low {name: adversarial_auc_low, data_type: double, description: Lower end of the AUC's 95% interval.}
      - &auc_high {name: adversarial_auc_high, data_type: double, description: Upper end of the AUC's 95% interval.}
      - &auc_without_artefacts {name: auc_without_artefacts, data_type: double, description: "The AUC without calendar, identifier and accepted features. Alerts use this one."}
      - &auc_threshold {name: auc_threshold, data_type: double, description: The monitor's auc_threshold.}
      - &auc_alert_threshold {name: auc_alert_threshold, data_type: double, description: "The AUC that ordinary reference windows stay under. NULL if the reference has no history, or if a rolling baseline has an AUC within auc_threshold."}
      - &adversarial_shift_detected {name: adversarial_shift_detected, data_type: boolean, description: Whether adversarial_auc is above auc_threshold.}
      - &window_alert {name: alert, data_type: boolean, description: Whether somebody should look. NULL when there is neither an alert nor a verdict.}
      - &number_of_alerts {name: number_of_alerts, data_type: integer, description: Rows of drift_alerts with severity warning or critical.}
      - &report_json {name: report_json, data_type: text, description: The dataset verdict and the drifted features as JSON text.}
      - &reference_id {name: reference_id, data_type: text, description: Fingerprint of the reference's contents.}
      - &settings_id {name: settings_id, data_type: text, description: Fingerprint of the monitor's settings.}
      - &production_id {name: production_id, data_type: text, description: Fingerprint of the settings that choose and date production rows.}
      - &first_row_at {name: first_row_at, data_type: timestamp, description: "Time of the window's first row, which shows when the source has dropped old rows."}
      - &computed {name: computed_at, data_type: timestamp, description: "Start of the run that computed the row, in UTC."}
      - &rows_id {name: rows_id, data_type: text, description: "Fingerprint of the window's rows, which shows when they are edited."}
      - &labels_id {name: labels_id, data_type: text, description: Fingerprint of the window's predictions and targets.}
      - &model_version {name: model_version, data_type: text, description: The value of version_column in the monitor of one version.}
      - {name: distinct_rows_id, data_type: text, description: "Fingerprint of the window's distinct rows, which tells deduplication from a purge."}

  - name: drift_latest
    config: {<<: *on, meta: {replaces: table, keeps_computed_at: true}}
    description: One row per monitor, with its health and the newest window of its schedule under its current reference and settings.
    columns:
      - *monitor
      - *start
      - *end
      - *status
      - *reference_rows
      - *production_rows
      - *undated_rows
      - *labelled
      - *total_features_checked
      - *number_of_drifted_features
      - *drift_share
      - *drift_share_threshold
      - *dataset_drift_detected
      - *auc
      - *auc_low
      - *auc_high
      - *auc_without_artefacts
      - *auc_threshold
      - *auc_alert_threshold
      - *adversarial_shift_detected
      - {name: alert, data_type: boolean, description: "True if health is alert, NULL if it is unchecked, and otherwise false."}
      - *number_of_alerts
      - *report_json
      - *reference_id
      - *settings_id
      - *production_id
      - *first_row_at
      - *computed
      - *rows_id
      - *labels_id
      - *model_version
      - {name: health, data_type: text, description: "retired, alert, unchecked, accepted or ok. That of a monitor with a version_column covers all of its versions."}
      - {name: health_reason, data_type: text, description: "Why the monitor has this health."}
      - {name: open_incident_count, data_type: integer, description: "Incidents with the status open, including those from earlier windows."}
      - {name: worst_severity, data_type: text, description: "critical or warning: the worst among the open incidents. NULL if there are none."}
      - {name: has_verdict, data_type: boolean, description: "Whether the newest window was checked. If it is false, gates fail whatever their min_severity."}
      - {name: no_verdict_reason, data_type: text, description: Why has_verdict is false.}
      - {name: not_checked, data_type: text, description: "The newest window's checks that could not have failed, with their reasons. NULL if there are none."}
      - {name: stale_at, data_type: timestamp, description: "When this row becomes too old to pass a gate, in UTC. NULL if the run had a drift_as_of."}
      - {name: model_status, data_type: text, description: "Whether the model is worse: worse or not_worse from labels, probably_worse or probably_not_worse from an estimate, or unknown. NULL without a prediction and a target."}
      - {name: model_status_reason, data_type: text, description: The evidence for model_status.}
      - {name: model_status_window_end, data_type: timestamp, description: End of the window that the evidence is from.}

  - name: drift_features
    config: *on
    description: One row per monitor, window and feature.
    columns:
      - *monitor
      - *start
      - *end
      - &feature {name: feature, data_type: text, description: The feature's name.}
      - &type {name: feature_type, data_type: text, description: "numeric, categorical, timestamp, text or embedding."}
      - *status
      - &stattest {name: stattest, data_type: text, description: "ks, total_variation or classifier."}
      - &score {name: drift_score, data_type: double, description: "Kolmogorov-Smirnov D, total variation distance or the content classifier's estimate of it, from 0 to 1."}
      - &p {name: p_value, data_type: double, description: The KS test's p-value. NULL for a categorical feature.}
      - &threshold {name: threshold, data_type: double, description: "The limit for p_value (ks) or drift_score (total_variation)."}
      - &detected {name: drift_detected, data_type: boolean, description: "The textbook verdict: do the distributions differ?"}
      - &psi {name: psi, data_type: double, description: Population stability index.}
      - &js {name: js_distance, data_type: double, description: "Jensen-Shannon distance in base 2, from 0 to 1."}
      - &wasserstein {name: wasserstein_distance, data_type: double, description: "Earth mover's distance of the finite values, in the feature's unit. NULL if they are masked."}
      - *reference_rows
      - *production_rows
      - &reference_missing {name: reference_missing_share, data_type: double, description: "Share of reference rows that are NULL, NaN or unreadable."}
      - &production_missing {name: production_missing_share, data_type: double, description: "Share of production rows that are NULL, NaN or unreadable."}
      - &unreadable {name: unreadable_share, data_type: double, description: Share of production rows with text that is not a number. Numeric features only.}
      - &range {name: out_of_range_share, data_type: double, description: Share of production values outside the reference's range. Numeric features only.}
      - &new_share {name: new_category_share, data_type: double, description: Share of production rows in categories that the reference lacks.}
      - &new {name: new_categories, data_type: bigint, description: Number of categories that the reference lacks.}
      - &vanished {name: vanished_categories, data_type: bigint, description: Number of reference categories that the window lacks.}
      - &alert {name: alert, data_type: boolean, description: "The calibrated verdict: should somebody look?"}
      - &alert_score {name: alert_score, data_type: double, description: "The distance that the drift rule tested: to the pooled reference or its most similar window, of several windows together, or to the preceding window."}
      - &alert_threshold {name: alert_threshold, data_type: double, description: The alert_score above which drift alerts.}
      - &similar {name: similar_window_start, data_type: timestamp, description: Start of the reference window that explains a difference from the pooled reference.}
      - &note {name: note, data_type: text, description: "Why the feature alerts, or why a difference does not."}
      - &accepted {name: accepted_reason, data_type: text, description: The reason given under accepted.}
      - *computed
      - {name: is_rebuild, data_type: boolean, description: Whether drift_rebuild computed the row.}
      - {name: measure_of, data_type: text, description: "For a measure such as review.length, its text or embedding. Measures do not count in drift_share."}
      - {name: reference_mean, data_type: double, description: "Mean of the reference's finite values. NULL if they are masked or categories."}
      - {name: production_mean, data_type: double, description: "Mean of the window's finite values. NULL if they are masked or categories."}
      - {name: reference_std, data_type: double, description: "Sample standard deviation of the reference's finite values. NULL if they are masked or categories."}
      - {name: production_std, data_type: double, description: "Sample standard deviation of the window's finite values. NULL if they are masked or categories."}
      - {name: reference_median, data_type: double, description: "Median of the reference's finite values. NULL if they are masked or categories."}
      - {name: production_median, data_type: double, description: "Median of the window's finite values. NULL if they are masked or categories."}

  - name: drift_distributions
    config: *on
    description: One row per monitor, window, feature and bin, for features, the prediction and the target. At most 42 bins each.
    columns:
      - *monitor
      - *start
      - *end
      - *feature
      - {name: bin, data_type: text, description: "The category, unchanged, or a label for a range, for missing values, for pooled categories or for a masked value."}
      - {name: bin_order, data_type: integer, description: Identifies the bin and orders a chart's axis.}
      - {name: bin_kind, data_type: text, description: "range, category, new_category, missing or other."}
      - {name: bin_lower, data_type: double, description: Smallest finite reference value in a range.}
      - {name: bin_upper, data_type: double, description: Largest finite reference value in a range.}
      - {name: reference_share, data_type: double, description: Share of the reference in the bin. Numeric features leave missing values out.}
      - {name: production_share, data_type: double, description: Share of the window in the bin.}
      - {name: contribution, data_type: double, description: "Half the gap between the shares. A categorical feature's contributions add up to its drift_score."}
      - *computed

  - name: drift_drivers
    config: *on
    description: One row per monitor, window and feature that the classifier saw.
    columns:
      - *monitor
      - *start
      - *end
      - *feature
      - {name: importance, data_type: double, description: AUC lost on held-out rows when the feature is shuffled.}
      - {name: importance_rank, data_type: integer, description: 1 for the most important feature.}
      - {name: feature_auc, data_type: double, description: Cross-validated AUC of this feature alone.}
      - {name: cause, data_type: text, description: "calendar, identifier, data_fault, population_change or interaction. NULL for a feature that drives nothing."}
      - {name: recommendation, data_type: text, description: "What to do about the cause. NULL unless it is behind an alert."}
      - *computed

  - name: drift_alerts
    config: {<<: *on, meta: {replaces: run, keeps_computed_at: true}}
    description: One row per monitor, window, kind, feature and segment that needs a look.
    columns: &alerts
      - *monitor
      - *start
      - *end
      - {name: feature, data_type: text, description: The feature or column. NULL when the alert is about the whole window.}
      - &segment_column {name: segment_column, data_type: text, description: The column that defines the segment.}
      - &segment_value {name: segment_value, data_type: text, description: The segment's value in that column.}
      - {name: kind, data_type: text, description: "drift, missing_values, unreadable_values, invalid_values, repeated_value, out_of_range, new_values, new_categories, vanished_categories, category_share, missing_column, new_column, type_change, volume, no_data, undated_rows, not_checked, adversarial, relationship, performance, concept_drift (stored by release 0.1.0) or, in drift_latest_alerts, monitor_error."}
      - {name: severity, data_type: text, description: "critical, warning or info. Info sets no alert flag and stops no gate."}
      - {name: message, data_type: text, description: What happened and what to check.}
      - {name: first_seen_at, data_type: timestamp, description: End of the first window in this unbroken run of the same alert.}
      - *computed
      - {name: recommendation, data_type: text, description: "What to do. The message ends with it."}
      - {name: accepted_reason, data_type: text, description: "The reason under accepted, which makes the severity info."}
      - {name: details, data_type: text, description: "The facts from which the message is rendered, as JSON. NULL in rows that release 0.2.0 or earlier stored."}
      - {name: requires_recovery, data_type: boolean, description: Whether a rolling baseline excludes the window however long the fault lasts.}

  - name: drift_latest_alerts
    config: {<<: *on, meta: {replaces: latest, includes_failures: true}}
    description: One row per alert of the window in drift_latest.
    columns: *alerts

  - name: drift_checks
    config: {<<: *on, meta: {keeps_computed_at: true}}
    description: One row per monitor, window, column or none, and check. Windows that release 0.2.0 or earlier stored have none.
    columns:
      - *monitor
      - *start
      - *end
      - {name: feature, data_type: text, description: The feature or column. NULL when the check is about the whole window.}
      - {name: check_name, data_type: text, description: "schema, missing_values, values or drift for a column; row_count, volume, undated_rows, segments, adversarial, relationship or performance for the window."}
      - {name: outcome, data_type: text, description: "passed, alerted or not_checked. A check passes only if it could have failed."}
      - {name: reason, data_type: text, description: "Why it was not checked, or what qualifies its pass."}
      - {name: reason_code, data_type: text, description: The reason as an identifier.}
      - {name: detectable_effect, data_type: double, description: "The smallest effect that would have alerted: a distance, a share of the rows, an AUC, or a change in the headline metric."}
      - *computed

  - name: drift_segments
    config: *on
    description: One row per monitor, window, segment and feature, each segment against its own part of the reference.
    columns:
      - *monitor
      - *start
      - *end
      - *segment_column
      - *segment_value
      - *feature
      - *type
      - *status
      - *stattest
      - *score
      - *p
      - *threshold
      - *detected
      - *psi
      - *js
      - *wasserstein
      - *reference_rows
      - *production_rows
      - *reference_missing
      - *production_missing
      - *unreadable
      - *range
      - *new_share
      - *new
      - *vanished
      - *alert
      - *alert_score
      - *alert_threshold
      - *similar
      - *note
      - *accepted
      - {name: mix_contribution, data_type: double, description: The part of the feature's whole binned distance that comes from this segment growing or shrinking.}
      - {name: within_contribution, data_type: double, description: The part that comes from change inside this segment.}
      - {name: mix_share, data_type: double, description: "How much of the feature's change is a change in the mix of this column's segments, from 0 to 1."}
      - {name: segment_rank, data_type: integer, description: "1 for the segment most responsible, per feature and segment column."}
      - *computed

  - name: drift_columns
    config: {<<: *on, meta: {replaces: monitor}}
    description: One row per monitor and column, as of the monitor's last run.
    columns:
      - *monitor
      - {name: column_name, data_type: text, description: The column's name.}
      - {name: role, data_type: text, description: "feature, measure, prediction, target or left_out."}
      - {name: is_watched, data_type: boolean, description: Whether the column is scored.}
      - *type
      - {name: reason, data_type: text, description: "Why the column is left out, or that its values are masked."}
      - {name: reference_column, data_type: text, description: Its name in the reference.}
      - {name: reference_type, data_type: text, description: Its SQL type in the reference. NULL when it is not there.}
      - {name: production_type, data_type: text, description: Its SQL type in production. NULL when it is not there.}
      - {name: previous_production_type, data_type: text, description: Its type in production before the last change.}
      - {name: changed_at, data_type: timestamp, description: "End of the newest window when the column was seen to appear, vanish or change type."}
      - *computed
      - {name: is_masked, data_type: boolean, description: Whether the privacy rule hides all of the column's values.}
      - {name: is_lost, data_type: boolean, description: "Whether the column was checked before, and the reference no longer allows that."}
      - {name: was_checked, data_type: boolean, description: Whether any run has given the column a verdict.}
      - {name: is_required, data_type: boolean, description: Whether the feature alerts if production lacks it.}

  - name: drift_splits
    config: {<<: *on, meta: {replaces: monitor}}
    description: One row per monitor and candidate validation split, against the newest window with enough rows.
    columns:
      - *monitor
      - {name: split, data_type: text, description: The split's name under splits.}
      - {name: split_type, data_type: text, description: "random, time, group or where."}
      - {name: validation_share, data_type: double, description: Share of the reference that the split holds out.}
      - *auc
      - *auc_low
      - *auc_high
      - {name: top_drivers, data_type: text, description: Up to three features that tell the split's two parts apart.}
      - {name: production_auc, data_type: double, description: "The AUC between reference and production, on the same features."}
      - {name: is_free_of_shift, data_type: boolean, description: Whether the split's AUC is near 0.5.}
      - {name: is_recommended, data_type: boolean, description: True for the one split that best mimics the real gap.}
      - {name: reason, data_type: text, description: Why the split is or is not recommended.}
      - *computed

  - name: drift_weights
    config: {<<: *on, meta: {replaces: monitor, is_scan: true}}
    description: One row per monitor and reference row, weighted to resemble the newest window with enough rows.
    columns:
      - *monitor
      - {name: id, data_type: text, description: "The row's id_column, as text."}
      - {name: weight, data_type: double, description: "Out-of-fold, clipped density ratio, with a mean of 1."}
      - {name: effective_sample_size, data_type: double, description: How many unweighted rows the weighted reference is worth.}
      - {name: weighted_for, data_type: timestamp, description: End of the window that the weights aim at.}
      - *computed

  - name: drift_redactions
    config: {<<: *on, meta: {replaces: table, keeps_computed_at: true}}
    description: One row per monitor and column that drift_redact has named. Later runs keep these columns masked.
    columns:
      - *monitor
      - {name: column_name, data_type: text, description: "The column's name, in lower case."}
      - {name: computed_at, data_type: timestamp, description: "Start of the run that first redacted it, in UTC."}

  - name: drift_runs
    config: {<<: *on, meta: {replaces: nothing, includes_failures: true}}
    description: One row per run and monitor. This model fails, after it is written, if a monitor has failed.
    columns:
      - *monitor
      - {name: status, data_type: text, description: ok or error.}
      - {name: error_message, data_type: text, description: Why the monitor failed.}
      - {name: window_count, data_type: integer, description: Windows that the run stored.}
      - *computed
      - {name: inputs_id, data_type: text, description: Fingerprint of all that the newest window's verdict depends on. A run that finds it unchanged skips the monitor.}
      - {name: duration_seconds, data_type: double, description: "How long the whole run took, from its first Driftline model to this row."}
      - {name: statement_count, data_type: integer, description: Statements that the whole run had sent to the target by then.}
