"""Files and data frames as DuckDB relations."""
