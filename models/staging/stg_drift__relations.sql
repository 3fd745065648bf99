-- One row per ref() or source() in the selected monitors' settings, with the relation that it names.
{% set host = driftline.get_host() if var("drift_monitors", none) not in (none, {}) %}
{{ driftline.declare_scans({"expression": "text", "relation": "text"}) }}
{% for call in (host.list_relation_calls() if host else []) %}
    {% set relation = (
        ref(*call.arguments, **call.keywords) if call.function == "ref" else source(*call.arguments)
    ) %}
    {% call driftline.add_scan(none) %}
        select
            {{ driftline.quote_literal(call.expression) }},
            {{ driftline.quote_literal(relation.render() if relation.render is defined else relation) }}
    {% endcall %}
{% endfor %}
