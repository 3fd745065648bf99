-- One row per flight served since September. The rollout of v2 is simulated, and its fault is PLANTED:
-- from 4 November, LaGuardia's distances reach it in miles.
with
    routed as (
        select
            *,
            row_number() over (order by scheduled_at, carrier, origin, dest, dep_delay) % 100 < case
                when scheduled_at >= '2013-10-21'
                then 100
                when scheduled_at >= '2013-10-07'
                then 50
                when scheduled_at >= '2013-09-23'
                then 2
                else 0
            end as is_v2
        from {{ ref("departures") }}
        where scheduled_at >= '2013-09-01'
    )

select
    case when is_v2 then 'v2' else 'v1' end as model_version,
    * exclude (is_v2) replace (
        case
            when is_v2 and not (origin = 'LGA' and scheduled_at >= '2013-11-04')
            then distance * 1.609344
            else distance
        end as distance
    )
from routed
