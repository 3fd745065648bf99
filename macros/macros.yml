version: 2

macros:
  - name: tvd
    description: An aggregate over one row per category. Total variation distance, from 0 to 1. A NULL share counts as 0.
    arguments: &shares
      - {name: reference_share, type: string, description: An expression for the row's share of the reference.}
      - {name: production_share, type: string, description: An expression for the row's share of production.}
  - name: js_distance
    description: An aggregate over one row per category or bin. Jensen-Shannon distance in base 2, from 0 to 1.
    arguments: *shares
  - name: psi
    description: An aggregate over one row per bin. Population stability index, with an empty bin's share taken as 0.0001.
    arguments: *shares
  - name: drift_share
    description: An aggregate over one row per feature. Drifted features divided by those that have a verdict.
    arguments:
      - {name: drift_detected, type: string, description: A boolean expression that is NULL without a verdict.}
  - name: test_no_drift_alerts
    description: A gate. Fails while the monitor's newest window alerts, or when the monitor has checked nothing recently.
    arguments:
      - {name: model, type: relation, description: The model that scoring reads.}
      - {name: monitor, type: string, description: The monitor's name in drift_monitors.}
      - {name: min_severity, type: string, description: "warning, the default, or critical."}

  # The rest are internal.
  - {name: add_scan, config: &hidden {docs: {show: false}}}
  - {name: apply_scale, config: *hidden}
  - {name: assign_category_cells, config: *hidden}
  - {name: assign_numeric_cells, config: *hidden}
  - {name: build_model, config: *hidden}
  - {name: can_clone_table, config: *hidden}
  - {name: cast_to_category, config: *hidden}
  - {name: cast_to_double, config: *hidden}
  - {name: cast_to_float32, config: *hidden}
  - {name: cast_to_number, config: *hidden}
  - {name: cast_to_text, config: *hidden}
  - {name: compute_density_ratio, config: *hidden}
  - {name: compute_share, config: *hidden}
  - {name: convert_spark_instant, config: *hidden}
  - {name: count_cells, config: *hidden}
  - {name: count_cuts_below, config: *hidden}
  - {name: count_word_gaps, config: *hidden}
  - {name: create_or_replace_clone, config: *hidden}
  - {name: declare_cell_scans, config: *hidden}
  - {name: declare_scans, config: *hidden}
  - {name: default__cast_to_double, config: *hidden}
  - {name: default__cast_to_float32, config: *hidden}
  - {name: default__count_word_gaps, config: *hidden}
  - {name: default__format_exact_number, config: *hidden}
  - {name: default__format_number, config: *hidden}
  - {name: default__get_cte_hint, config: *hidden}
  - {name: default__get_epoch_seconds, config: *hidden}
  - {name: default__hash_columns, config: *hidden}
  - {name: default__join_text, config: *hidden}
  - {name: default__make_double_array, config: *hidden}
  - {name: default__matches_pattern, config: *hidden}
  - {name: default__number_copies, config: *hidden}
  - {name: default__parse_local_timestamp, config: *hidden}
  - {name: default__parse_number, config: *hidden}
  - {name: default__quote_json, config: *hidden}
  - {name: describe_texts, config: *hidden}
  - {name: encode_sampled_row, config: *hidden}
  - {name: encode_sampled_value, config: *hidden}
  - {name: encode_value, config: *hidden}
  - {name: estimate_copies_per_row, config: *hidden}
  - {name: evaluate_tree, config: *hidden}
  - {name: format_exact_number, config: *hidden}
  - {name: format_number, config: *hidden}
  - {name: get_cell_index, config: *hidden}
  - {name: get_constants, config: *hidden}
  - {name: get_cte_hint, config: *hidden}
  - {name: get_epoch_seconds, config: *hidden}
  - {name: get_host, config: *hidden}
  - {name: get_run, config: *hidden}
  - {name: get_segment_id, config: *hidden}
  - {name: hash_columns, config: *hidden}
  - {name: hash_row, config: *hidden}
  - {name: join_text, config: *hidden}
  - {name: list_monitor_ids, config: *hidden}
  - {name: list_monitors, config: *hidden}
  - {name: list_report_columns, config: *hidden}
  - {name: make_double_array, config: *hidden}
  - {name: mask_category, config: *hidden}
  - {name: matches_pattern, config: *hidden}
  - {name: number_copies, config: *hidden}
  - {name: parse_local_timestamp, config: *hidden}
  - {name: parse_number, config: *hidden}
  - {name: postgres__cast_to_double, config: *hidden}
  - {name: postgres__cast_to_float32, config: *hidden}
  - {name: postgres__format_exact_number, config: *hidden}
  - {name: postgres__format_number, config: *hidden}
  - {name: postgres__get_epoch_seconds, config: *hidden}
  - {name: postgres__hash_columns, config: *hidden}
  - {name: postgres__join_text, config: *hidden}
  - {name: postgres__make_double_array, config: *hidden}
  - {name: postgres__matches_pattern, config: *hidden}
  - {name: postgres__parse_local_timestamp, config: *hidden}
  - {name: postgres__parse_number, config: *hidden}
  - {name: quote_json, config: *hidden}
  - {name: quote_literal, config: *hidden}
  - {name: render_double, config: *hidden}
  - {name: render_timestamp, config: *hidden}
  - {name: sample_rows, config: *hidden}
  - {name: scan_features, config: *hidden}
  - {name: select_and_log_gate_failures, config: *hidden}
  - {name: select_gate_failures, config: *hidden}
  - {name: select_hashed_rows, config: *hidden}
  - {name: select_roc_auc, config: *hidden}
  - {name: select_side_rows, config: *hidden}
  - {name: select_stored, config: *hidden}
  - {name: spark__cast_to_float32, config: *hidden}
  - {name: spark__count_word_gaps, config: *hidden}
  - {name: spark__format_exact_number, config: *hidden}
  - {name: spark__format_number, config: *hidden}
  - {name: spark__get_cte_hint, config: *hidden}
  - {name: spark__get_epoch_seconds, config: *hidden}
  - {name: spark__hash_columns, config: *hidden}
  - {name: spark__join_text, config: *hidden}
  - {name: spark__make_double_array, config: *hidden}
  - {name: spark__matches_pattern, config: *hidden}
  - {name: spark__number_copies, config: *hidden}
  - {name: spark__parse_local_timestamp, config: *hidden}
  - {name: spark__parse_number, config: *hidden}
  - {name: spark__quote_json, config: *hidden}
  - {name: sum_half_differences, config: *hidden}
  - {name: materialization_drift_work_default, config: *hidden}
  - {name: materialization_drift_report_default, config: *hidden}
  - {name: read_presence, config: *hidden}
  - {name: read_content_hash, config: *hidden}
  - {name: read_age_in_days, config: *hidden}
  - {name: read_text_length, config: *hidden}
  - {name: read_word_count, config: *hidden}
  - {name: read_is_empty, config: *hidden}
  - {name: read_vector_length, config: *hidden}
  - {name: read_norm, config: *hidden}
  - {name: read_is_zero, config: *hidden}
  - {name: read_has_nan, config: *hidden}
  - {name: sample_reference, config: *hidden}
  - {name: sample_production, config: *hidden}
  - {name: sum_squares, config: *hidden}
  - {name: default__sum_squares, config: *hidden}
  - {name: postgres__sum_squares, config: *hidden}
  - {name: spark__sum_squares, config: *hidden}
