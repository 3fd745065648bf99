-- Warns about each monitor whose health is alert or unchecked.
{% set has_monitors = var("drift_monitors", none) not in (none, {}) %}
{{ config(enabled=has_monitors, tags=["driftline"]) }}
{% if has_monitors %} {{ driftline.select_and_log_gate_failures(none, "warning") }}
{% elif adapter.get_driftline_host is defined %} {% do driftline.get_host().check_variable_scope() %}
{% endif %}
