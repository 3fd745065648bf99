-- One row per scheduled flight, with two PLANTED faults, which are not in the real data: from 1 to 3 October,
-- JFK's flights have no carrier; from 14 October, LaGuardia reports distance in kilometres instead of miles.
select
    scheduled_at,
    case
        when not (origin = 'JFK' and scheduled_at >= '2013-10-01' and scheduled_at < '2013-10-04')
        then carrier
    end as carrier,
    origin,
    dest,
    case
        when origin = 'LGA' and scheduled_at >= '2013-10-14' then distance * 1.609344 else distance
    end as distance,
    dep_delay,
    arr_delay
from {{ source("nycflights13", "flights") }}
