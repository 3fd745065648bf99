-- One row per flight that the model was fitted on: the reference.
{{ with_prediction(ref("departures")) }}
where flights.scheduled_at < '2013-07-01' and flights.arr_delay is not null
