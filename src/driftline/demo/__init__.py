"""Copies the flights example and builds it, with dbt or with the embedded runner."""
