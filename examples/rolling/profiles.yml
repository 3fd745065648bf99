rolling_example:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: rolling_example.duckdb
      threads: 4
