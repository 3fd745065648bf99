"""Executes the package's models without dbt."""
