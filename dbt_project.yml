name: driftline
version: 0.2.0
config-version: 2
require-dbt-version: [">=1.12.0", "<2.0.0"]
profile: driftline

model-paths: [models, python_checks]
# tests/ holds pytest files, which must never run in a user's project.
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false
  require_ref_searches_node_package_before_root: true

models:
  driftline:
    +materialized: drift_work
    +schema: drift_work
    +tags: [driftline]
    +docs: {show: false}
    reports:
      +docs: {show: true}
      +materialized: drift_report
      +schema: drift
      +access: public
      +contract: {enforced: true}

data_tests:
  driftline:
    +severity: warn
