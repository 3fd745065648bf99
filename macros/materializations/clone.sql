{#- `dbt clone` finds these two before its own, for this package's models only. It would otherwise create
    views, which a Python model cannot be and a later run cannot add to. -#}
{% macro can_clone_table() %} {% do return(true) %} {% endmacro %}

{% macro create_or_replace_clone(this_relation, defer_relation) %}
    {% do driftline.get_host().copy_table(defer_relation.render()) %} select 1
{% endmacro %}
