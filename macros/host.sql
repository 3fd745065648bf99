{#- The bridge to Driftline's Python package, which plans the run and stores its tables.
    While dbt parses, these macros return nothing, so a project without monitors does not need that package. -#}
{% macro get_host() %}
    {% if adapter.get_driftline_host is not defined %}
        {% do exceptions.raise_compiler_error(
            "Driftline needs its Python package where dbt is installed: "
            ~ "run `pip install ./dbt_packages/driftline`, or `pip install .` in a clone."
        ) %}
    {% endif %}
    {% do return(adapter.get_driftline_host(context, "0.2.0")) %}
{% endmacro %}

{#- The run's plan. `dbt compile`, `--empty` and `--sample` have none, and so change no history. -#}
{% macro get_run() %}
    {% do return(driftline.get_host().enter_model().run if execute else none) %}
{% endmacro %}

{#- The plans of the monitors that have work and have not failed. -#}
{% macro list_monitors() %}
    {% set run = driftline.get_run() %} {% do return(run.monitors if run else []) %}
{% endmacro %}

{#- Their ids, for an `in` list. -#}
{% macro list_monitor_ids() %}
    {% do return(driftline.list_monitors() | map(attribute="monitor_id") | join(", ") or "null") %}
{% endmacro %}

{#- Whether int_drift__window_updates has rows. Otherwise it is not built. -#}
{% macro has_window_updates() %}
    {% do return(driftline.list_monitors() | selectattr("window_updates") | list | length > 0) %}
{% endmacro %}

{% macro get_constants() %} {% do return(driftline.get_host().constants if execute else {}) %} {% endmacro %}

{#- A report as it is stored when the model runs. `rows` is a condition that every engine reads,
    `updated_windows` for the windows whose scores stay while their labels have changed, or `evaluated_monitors`
    for the monitors with a task and their versions. With `columns`, the select has only their distinct rows, and
    `values` replaces some of them with expressions. -#}
{% macro select_stored(report_name, rows="true", columns=[], values={}) %}
    {% do return(
        driftline.get_host().enter_model().select_stored(report_name, rows, columns, values)
        if execute
        else ""
    ) %}
{% endmacro %}

{#- The current report's columns: from `values`, or else from the relation `alias`, or else NULL.
    computed_at is this run's unless `values` has it. -#}
{% macro list_report_columns(alias=none, values={}) %}
    {% do return(
        driftline.get_host().enter_model().render_report_columns(alias, values) if execute else ""
    ) %}
{% endmacro %}

{#- The current report's rows that a method of the run lists. -#}
{% macro select_run_rows(method_name) %}
    {% set run = driftline.get_run() %}
    {% do return(
        driftline.get_host().enter_model().select_rows(run[method_name]() if run else [])
        if execute
        else ""
    ) %}
{% endmacro %}
