-- One row per flight that left New York in 2013, with the model's features and its target.
select
    row_number() over (order by scheduled_at, carrier, origin, dest, dep_delay, arr_delay) as flight_id,
    scheduled_at,
    carrier,
    origin,
    dest,
    distance,
    hour(scheduled_at) as scheduled_hour,
    dep_delay,
    arr_delay
from {{ source("nycflights13", "flights") }}
where dep_delay is not null
