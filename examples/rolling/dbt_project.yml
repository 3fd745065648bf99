name: rolling_example
version: 1.0.0
config-version: 2
profile: rolling_example

flags:
  send_anonymous_usage_stats: false
  # Without it, dbt warns that Driftline's models depend on this project's.
  require_ref_searches_node_package_before_root: true

models:
  rolling_example:
    +materialized: table

vars:
  # The data is from 2013. Leave this out in a live project, where it means now.
  drift_as_of: "2014-01-01"

  drift_monitors:
    timetable:
      reference: {previous: 8 weeks}
      production: ref('faulty_timetable')
      time_column: scheduled_at
      window: 1 day
      start: "2013-02-26"
