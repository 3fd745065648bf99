name: flights
version: 1.0.0
config-version: 2
profile: flights

flags:
  send_anonymous_usage_stats: false
  # Without it, dbt warns that Driftline's models depend on this project's.
  require_ref_searches_node_package_before_root: true

models:
  flights:
    +materialized: table

vars:
  # The data is from 2013. Leave this out in a live project, where it means now.
  drift_as_of: "2013-11-18"

  drift_monitors:
    # The flights as they really were.
    flights:
      reference: ref('training_set')
      production: ref('prediction_log')
      time_column: scheduled_at
      window: 7 days
      every: 7 days
      start: "2013-07-01"
      id_column: flight_id
      prediction_column: predicted_arr_delay
      target_column: arr_delay
      segments: [origin]
      # A real change, which raises a warning from 16 September.
      accepted: {carrier: ExpressJet doubled its share of LaGuardia's flights in September.}
      splits:
        random: random
        recent: time
        by_carrier: {group: carrier}
        long_haul: {where: "distance > 2000"}

    # The same flights with planted faults and late labels: see models/faulty_prediction_log.sql.
    flights_with_planted_fault:
      reference: ref('training_set')
      production: ref('faulty_prediction_log')
      time_column: scheduled_at
      window: 7 days
      every: 7 days
      start: "2013-09-30"
      exclude: [flight_id]
      prediction_column: predicted_arr_delay
      target_column: arr_delay
      segments: [origin]
