version: 2

sources:
  - name: nycflights13
    tables:
      - name: flights
        description: Every flight scheduled to leave New York City in 2013.
        config:
          meta:
            external_location: ../flights/data/flights.parquet
