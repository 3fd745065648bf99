name: versions_example
version: 1.0.0
config-version: 2
profile: versions_example

flags:
  send_anonymous_usage_stats: false
  # Without it, dbt warns that Driftline's models depend on this project's.
  require_ref_searches_node_package_before_root: true

models:
  versions_example:
    +materialized: table

vars:
  # The data is from 2013. Leave this out in a live project, where it means now.
  drift_as_of: "2013-11-18"

  drift_monitors:
    delay:
      reference: ref('training_sets')
      production: ref('faulty_prediction_log')
      version_column: model_version
      time_column: scheduled_at
      window: 7 days
      every: 7 days
      start: "2013-09-02"
