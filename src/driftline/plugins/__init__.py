"""Source plugins for dbt-duckdb."""
