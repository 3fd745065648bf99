driftline:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('DRIFTLINE_DATABASE', 'driftline.duckdb') }}"
      threads: 4

    # See docs/engines.md for these two.
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      schema: "{{ env_var('DRIFTLINE_SCHEMA', 'public') }}"
      threads: 1

    # The cluster, the metastore and their credentials come from Spark's own settings, in SPARK_CONF_DIR.
    spark:
      type: spark
      method: session
      host: unused
      schema: "{{ env_var('DRIFTLINE_SCHEMA', 'default') }}"
      threads: 4
      server_side_parameters:
        spark.sql.session.timeZone: UTC
