-- One row per feature, segment, time bucket and cell of production. Buckets add up into windows.
{% set reference_cells, run = ref("int_drift__reference_cells"), driftline.get_run() %}
{% set ranges = run.read_value_ranges(reference_cells) if run %}
{{ driftline.declare_cell_scans(is_reference=false) }}
{% for monitor in driftline.list_monitors() %}
    {{ driftline.scan_cells(monitor, monitor.recent_production, ranges) }}
{% endfor %}
