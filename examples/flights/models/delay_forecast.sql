-- One row per flight on the day of drift_as_of, with the delay to publish.
-- The next line puts this model behind the gate in flights.yml: `dbt build` skips it when the gate fails.
-- depends_on: {{ ref('drift_latest') }}
select flight_id, scheduled_at, origin, dest, predicted_arr_delay
from {{ ref("prediction_log") }}
where cast(scheduled_at as date) = cast('{{ var("drift_as_of") }}' as date)
