{#- `dbt clone` finds these macros before its own, for this package's models only. It would otherwise create
    views, which a Python model cannot be and a later run cannot add to. -#}
{% macro can_clone_table() %} {% do return(true) %} {% endmacro %}

{#- A work model has no table to clone, for which dbt would also create a view. -#}
{% macro load_cached_relation(relation) %}
    {% if config.get("materialized") == "drift_work" and relation.render() != this.render() %}
        {% do return(relation.incorporate(type="table")) %}
    {% endif %}
    {% do return(dbt.load_cached_relation(relation)) %}
{% endmacro %}

{% macro create_or_replace_clone(this_relation, defer_relation) %}
    {% do driftline.get_host().copy_table(defer_relation.render()) %} select 1
{% endmacro %}
