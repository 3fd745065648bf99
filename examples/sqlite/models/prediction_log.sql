-- One row per prediction. dbt-duckdb loads a plugin's source again for each model that names it,
-- so only this model does, and the monitor reads one copy of a log that keeps growing.
{{ config(materialized="view") }} select * from {{ source("serving", "predictions") }}
