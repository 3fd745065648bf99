-- One row per model version and flight that it was trained on. v1 reads miles, and v2 kilometres.
select 'v1' as model_version, *
from {{ ref("departures") }}
where scheduled_at < '2013-07-01'
union all
select 'v2' as model_version, * replace (distance * 1.609344 as distance)
from {{ ref("departures") }}
where scheduled_at < '2013-09-01'
