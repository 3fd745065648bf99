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
  - {name: build_model, config: &hidden {docs: {show: false}}}
  - {name: can_clone_table, config: *hidden}
  - {name: cast_to_double, config: *hidden}
  - {name: compute_share, config: *hidden}
  - {name: create_or_replace_clone, config: *hidden}
  - {name: get_constants, config: *hidden}
  - {name: get_host, config: *hidden}
  - {name: get_run, config: *hidden}
  - {name: has_window_updates, config: *hidden}
  - {name: list_monitor_ids, config: *hidden}
  - {name: list_monitors, config: *hidden}
  - {name: list_report_columns, config: *hidden}
  - {name: load_cached_relation, config: *hidden}
  - {name: materialization_drift_report_default, config: *hidden}
  - {name: materialization_drift_work_default, config: *hidden}
  - {name: select_and_log_gate_failures, config: *hidden}
  - {name: select_gate_failures, config: *hidden}
  - {name: select_run_rows, config: *hidden}
  - {name: select_stored, config: *hidden}
  - {name: sum_half_differences, config: *hidden}
