name: loans
version: 1.0.0
config-version: 2
profile: loans

flags:
  send_anonymous_usage_stats: false
  # Without it, dbt warns that Driftline's models depend on this project's.
  require_ref_searches_node_package_before_root: true

vars:
  drift_monitors:
    loans:
      reference: train.parquet
      production: ref('prediction_log')
      time_column: predicted_at
      window: 1 day
      prediction_column: score
