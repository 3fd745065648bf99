versions_example:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: versions_example.duckdb
      threads: 4
