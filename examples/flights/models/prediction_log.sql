-- One row per flight that the model has served: production.
{{ with_prediction(ref("departures")) }} where flights.scheduled_at >= '2013-07-01'
