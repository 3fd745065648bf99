{#- The cell of `value` in a numeric feature's grid, as a double. Cells widen with the distance from the
    reference's centre, so any range of values fits, and none spans zero. The formula never decreases,
    which is all that an exact D needs. -#}
{% macro get_cell_index(feature) -%}
    {%- set grid, value = feature.grid, "value" -%}
    {%- set offset = value ~ " - " ~ driftline.render_double(grid.centre) -%}
    {%- set scale = driftline.render_double(grid.scale) -%}
    {%- set distance -%}
        {{ grid.resolution }} * (ln({{ scale }} + abs({{ offset }})) - ln({{ scale }}))
    {%- endset -%}
    {%- set coarse_cell = "(sign(" ~ offset ~ ") * " ~ driftline.round_up(distance) ~ ")" -%}
    {%- set cell -%}
        {{ coarse_cell }} + sign({{ value }})
        {%- if grid.clusters %} + {{ driftline.count_cuts_below(grid.clusters, value, coarse_cell) }} {% endif -%}
    {%- endset -%}
    {{ driftline.hide_sql(cell, feature.is_personal) }}
{%- endmacro %}

{#- The number of extra cuts below the value. A lookup by its coarse cell finds the nearest cluster below. -#}
{% macro count_cuts_below(clusters, value, coarse_cell) -%}
    {%- set slot -%}
        least(greatest(floor(({{ coarse_cell }} - ({{ clusters.first_cell }})) / {{ clusters.cells_per_slot }}), 0), {{ clusters.indexes | length - 1 }})
    {%- endset -%}
    {%- set index = driftline.get_element(clusters.indexes, slot) -%}
    {%- set low, high = driftline.get_element(clusters.lows, index), driftline.get_element(
        clusters.highs, index
    ) -%}
    {{ driftline.get_element(clusters.cuts_below, index) }} + floor(
        (least(greatest({{ value }}, {{ low }}), {{ high }}) - {{ low }})
        / ({{ high }} - {{ low }})
        * {{ driftline.get_element(clusters.cuts, index) }}
    )
{%- endmacro %}
