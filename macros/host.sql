{#- The bridge to Driftline's Python package, which plans the run and stores its tables.
    While dbt parses, these macros return nothing, so a project without monitors does not need that package. -#}
{% macro get_host() %}
    {% if adapter.get_driftline_host is not defined %}
        {% do exceptions.raise_compiler_error(
            "Driftline needs DuckDB, PostgreSQL or Spark, and its Python package where dbt is installed: "
            ~ "run `pip install ./dbt_packages/driftline`, or `pip install .` in a clone."
        ) %}
    {% endif %}
    {% do return(adapter.get_driftline_host(context, "0.2.0")) %}
{% endmacro %}

{#- The run's plan. `dbt compile`, `--empty` and `--sample` have none, and so change no history. -#}
{% macro get_run() %}
    {% do return(driftline.get_host().enter_model().run if execute else none) %}
{% endmacro %}

{#- The monitors that have not failed. `stage` is sources, monitors or due_monitors: see runtime/run.py. -#}
{% macro list_monitors(stage="due_monitors") %}
    {% set run = driftline.get_run() %} {% do return(run[stage] if run else []) %}
{% endmacro %}

{#- The ids of the monitors that have not failed, for an `in` list. -#}
{% macro list_monitor_ids() %}
    {% do return(
        driftline.list_monitors("monitors") | map(attribute="monitor_id") | join(", ") or "null"
    ) %}
{% endmacro %}

{% macro get_constants() %} {% do return(driftline.get_host().constants if execute else {}) %} {% endmacro %}

{% macro quote_literal(text) %}
    {% do return(driftline.get_host().dialect.quote_literal(text) if execute else "") %}
{% endmacro %}

{% macro render_double(number) %}
    {% do return(driftline.get_host().dialect.render_double(number) if execute else "") %}
{% endmacro %}

{% macro render_timestamp(moment) %}
    {% do return(driftline.get_host().dialect.render_timestamp(moment) if execute else "") %}
{% endmacro %}

{#- A plain timestamp in UTC as one in the zone. -#}
{% macro convert_from_utc(timestamp, timezone) %}
    {% set seconds = driftline.get_epoch_seconds(timestamp) %}
    {% do return(
        driftline.get_host().dialect.render_local_time(timestamp, seconds, timezone)
        if execute
        else ""
    ) %}
{% endmacro %}

{#- SQL that holds a personal value becomes a placeholder, so that compiled files and logs do not have it. -#}
{% macro hide_sql(sql, is_personal) %}
    {% do return(driftline.get_run().engine.hide_sql(sql | string) if is_personal else sql) %}
{% endmacro %}

{% macro cast_to_text(expression) %}
    {% do return(driftline.get_host().dialect.render_cast(expression, "text") if execute else "") %}
{% endmacro %}

{#- A report as earlier runs left it. This is the only edge back in the graph, and only staging models use it. -#}
{% macro select_stored(report_name) %}
    {% do return(driftline.get_host().enter_model().select_stored(report_name) if execute else "") %}
{% endmacro %}

{#- The current report's columns: from `values`, or else from the relation `alias`, or else NULL.
    computed_at is this run's unless `values` has it. -#}
{% macro list_report_columns(alias=none, values={}) %}
    {% do return(
        driftline.get_host().enter_model().render_report_columns(alias, values) if execute else ""
    ) %}
{% endmacro %}
