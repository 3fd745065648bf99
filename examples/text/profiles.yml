text_example:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: text_example.duckdb
      threads: 4
