flights:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: flights.duckdb
      threads: 4
