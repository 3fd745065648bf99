slice_name: Drivers
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [feature, importance, feature_auc, cause, recommendation]
  order_by_cols: ['["importance_rank", true]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  color_pn: false
  column_config:
    importance: {d3NumberFormat: .3f, showCellBars: true}
    feature_auc: {d3NumberFormat: .2f}
dataset_uuid: 5c0ae4be-d751-5dd3-b015-49b7cb89d0e8
uuid: 78cb9138-0813-5cb8-a454-c19d8e1ce173
version: 1.0.0
