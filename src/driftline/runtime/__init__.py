"""The state of one run, and the storage of its tables. dbt and the embedded runner both call it."""
