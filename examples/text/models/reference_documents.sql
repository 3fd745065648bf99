-- One row per document of the first four weeks.
select * from {{ ref("documents") }} where created_at < '2024-01-29'
