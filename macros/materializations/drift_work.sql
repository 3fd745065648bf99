{#- A work model runs in DuckDB, in dbt's process, and leaves nothing in the target. -#}
{% materialization drift_work, default, supported_languages = ["sql", "python"] %}
    {% do driftline.build_model() %} {% do return({"relations": []}) %}
{% endmaterialization %}

{% macro build_model() %}
    {% set result = driftline.get_host().materialize() %}
    {% do write(result.statements) %}
    {% do store_raw_result(
        "main", message="OK", code="OK", rows_affected=none, agate_table=result.empty_table
    ) %}
{% endmacro %}
