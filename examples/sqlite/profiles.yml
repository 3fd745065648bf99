loans:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: loans.duckdb
      threads: 4
      plugins:
        - module: driftline.plugins.sqlite
