slice_name: Incidents
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [status, severity, started_at, message, segment, action, incident_id]
  order_by_cols: ['["status_order", true]', '["started_at", false]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  color_pn: false
  column_config:
    started_at: {d3TimeFormat: "%Y-%m-%d %H:%M"}
dataset_uuid: 5a1b942e-59d0-54e2-b095-76288d100bef
uuid: 7dfbc0b8-7dda-51f1-a495-834c17336e38
version: 1.0.0
