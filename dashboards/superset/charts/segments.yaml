slice_name: Segments
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [segment_column, segment_value, feature, verdict, drift_score, mix_share, production_rows]
  order_by_cols: ['["verdict_order", true]', '["drift_score", false]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  color_pn: false
  column_config:
    drift_score: {d3NumberFormat: .3f, showCellBars: true}
    mix_share: {d3NumberFormat: .0%}
    production_rows: {d3NumberFormat: ",d"}
  include_search: true
dataset_uuid: 5eb08955-2cf4-5bf2-bfa6-1ea063431fd5
uuid: 7a6f7b6a-33a6-58f5-8897-e143dbb7cdbd
version: 1.0.0
