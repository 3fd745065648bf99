slice_name: Current status of every monitor
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [monitor, health, reason, not_checked, model_status, open_incident_count, window_end, production_rows]
  order_by_cols: ['["health_rank", false]', '["monitor", true]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  color_pn: false
  column_config:
    window_end: {d3TimeFormat: "%Y-%m-%d %H:%M"}
    production_rows: {d3NumberFormat: ",d"}
dataset_uuid: f7d1b18c-af5d-5fd9-82a4-5ebcc861f7dd
uuid: 4ca7f411-01e4-543a-b761-88db7638fadf
version: 1.0.0
