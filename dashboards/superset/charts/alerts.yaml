slice_name: Open alerts
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [severity, kind, feature, message, first_seen_at]
  order_by_cols: ['["severity_order", true]', '["first_seen_at", false]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  color_pn: false
  column_config:
    first_seen_at: {d3TimeFormat: "%Y-%m-%d %H:%M"}
dataset_uuid: 017db189-1b7f-582d-9a46-625f13958f87
uuid: 0f33b8af-7a75-53a3-87ad-292b550fa65f
version: 1.0.0
