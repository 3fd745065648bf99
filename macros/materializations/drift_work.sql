{#- A work model runs in DuckDB, in dbt's process, and leaves nothing in the target. -#}
{% materialization drift_work, default, supported_languages = ["sql", "python"] %}
    {% do driftline.build_model() %} {% do return({"relations": []}) %}
{% endmaterialization %}

{% macro build_model() %}
    {% set host = driftline.get_host() %}
    {% do write(host.materialize()) %}
    {% do store_raw_result(
        "main", message="OK", code="OK", rows_affected=none, agate_table=host.empty_table
    ) %}
{% endmacro %}
