{#- A select of the flights in `relation`, each with the delay that delay_model predicts. -#}
{% macro with_prediction(relation) -%}
    select
        flights.*,
        model.intercept
        + model.dep_delay * flights.dep_delay
        + model.distance * flights.distance
        + model.scheduled_hour * flights.scheduled_hour as predicted_arr_delay
    from {{ relation }} as flights
    cross join {{ ref("delay_model") }} as model
{%- endmacro %}
