version: 2

sources:
  - name: nycflights13
    tables:
      - name: flights
        description: Every flight scheduled to leave New York City in 2013.
        config:
          meta:
            external_location: data/flights.parquet

models:
  - name: prediction_log
    data_tests:
      # The gate. Name flights_with_planted_fault here to see it stop delay_forecast.
      - driftline.no_drift_alerts:
          arguments:
            monitor: flights

exposures:
  - name: drift_dashboard
    label: Drift dashboard
    type: dashboard
    description: The Apache Superset dashboard in Driftline's dashboards/ folder.
    owner:
      name: Data team
    depends_on:
      - ref('drift_latest')
      - ref('drift_summary')
      - ref('drift_features')
      - ref('drift_distributions')
      - ref('drift_drivers')
      - ref('drift_segments')
      - ref('drift_alerts')
