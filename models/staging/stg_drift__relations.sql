-- One row per ref() or source() in the selected monitors' settings. It only resolves them, and has no table.
{% set host = driftline.get_host() if var("drift_monitors", none) not in (none, {}) %}
{% for call in (host.list_relation_calls() if host else []) %}
    {% set relation = (
        ref(*call.arguments, **call.keywords) if call.function == "ref" else source(*call.arguments)
    ) %}
    {% if execute %}
        {% do host.enter_model().add_relation(
            call.expression, relation.render() if relation.render is defined else relation
        ) %}
    {% endif %}
{% endfor %}
select 1 as unused
