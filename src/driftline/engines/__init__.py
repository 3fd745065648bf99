"""Reading, writing and locking on DuckDB, PostgreSQL and Spark."""
