name: text_example
version: 1.0.0
config-version: 2
profile: text_example

flags:
  send_anonymous_usage_stats: false
  # Without it, dbt warns that Driftline's models depend on this project's.
  require_ref_searches_node_package_before_root: true

models:
  text_example:
    +materialized: table

vars:
  # The end of the last window. Leave this out in a live project, where it means now.
  drift_as_of: "2024-03-11"

  drift_monitors:
    # The last two weeks have planted faults: see models/faulty_document_log.sql.
    documents:
      reference: ref('reference_documents')
      production: ref('faulty_document_log')
      time_column: created_at
      window: 7 days
      every: 7 days
      start: "2024-01-29"
      id_column: document_id
      features: {body: text, body_embedding: embedding}
