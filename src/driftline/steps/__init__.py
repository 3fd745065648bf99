"""One function per dbt Python model."""
