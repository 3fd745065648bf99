{#- A work table holds one run's rows, and is replaced whole. -#}
{% materialization drift_work, default, supported_languages = ["sql", "python"] %}
    {% do driftline.build_model() %} {% do return({"relations": [this.incorporate(type="table")]}) %}
{% endmaterialization %}

{% macro build_model() %}
    {% set result = driftline.get_host().materialize() %}
    {% do write(result.statements) %}
    {% do store_raw_result(
        "main", message=result.message, code="OK", rows_affected=none, agate_table=result.empty_table
    ) %}
{% endmacro %}
