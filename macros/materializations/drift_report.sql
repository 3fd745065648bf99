{#- A report keeps its history, whatever the flags. runtime/publishing.py says which rows a run replaces. -#}
{% materialization drift_report, default %}
    {% set relation = this.incorporate(type="table") %}
    {% set existed = load_relation(this) is not none %}
    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {% if pre_hooks %}
        {% do adapter.execute("select 1", auto_begin=true) %}
        {% do run_hooks(pre_hooks) %}
        {% do adapter.commit() %}
    {% endif %}
    {% do driftline.build_model() %}
    {% if post_hooks or config.get("grants") or config.get("persist_docs") %}
        {% do adapter.execute("select 1", auto_begin=true) %}
        {% do run_hooks(post_hooks) %}
        {% do apply_grants(relation, config.get("grants"), should_revoke=existed) %}
        {% do persist_docs(relation, model) %}
        {% do adapter.commit() %}
        {% do run_hooks(post_hooks, inside_transaction=false) %}
    {% endif %}
    {% do driftline.get_host().raise_monitor_errors() %}
    {% do return({"relations": [relation]}) %}
{% endmaterialization %}
