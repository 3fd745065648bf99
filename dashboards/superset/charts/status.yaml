slice_name: Current status of every monitor
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [monitor, verdict, status, window_end, number_of_alerts, number_of_drifted_features,
    total_features_checked, adversarial_auc, production_rows]
  order_by_cols: ['["number_of_alerts", false]', '["monitor", true]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  color_pn: false
  column_config:
    window_end: {d3TimeFormat: "%Y-%m-%d %H:%M"}
    adversarial_auc: {d3NumberFormat: .2f}
    production_rows: {d3NumberFormat: ",d"}
dataset_uuid: f7d1b18c-af5d-5fd9-82a4-5ebcc861f7dd
uuid: 4ca7f411-01e4-543a-b761-88db7638fadf
version: 1.0.0
