-- prediction_log with PLANTED faults, which are not in the real data:
-- from 4 November, LaGuardia reports distance in kilometres instead of miles;
-- from 28 October, Newark's flights arrive 30 minutes later, which no feature shows;
-- and the labels from noon on 17 November have not arrived.
with
    faulty_departures as (
        select
            * replace (
                case
                    when origin = 'LGA' and scheduled_at >= '2013-11-04'
                    then cast(distance * 1.609344 as integer)
                    else distance
                end as distance,
                case
                    when scheduled_at >= '2013-11-17 12:00:00'
                    then null
                    when origin = 'EWR' and scheduled_at >= '2013-10-28'
                    then arr_delay + 30
                    else arr_delay
                end as arr_delay
            )
        from {{ ref("departures") }}
        where scheduled_at >= '2013-07-01'
    )

    {{ with_prediction("faulty_departures") }}
