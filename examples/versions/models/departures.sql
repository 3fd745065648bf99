-- One row per flight that left New York in 2013.
select scheduled_at, carrier, origin, dest, distance, dep_delay
from {{ source("nycflights13", "flights") }}
where dep_delay is not null
