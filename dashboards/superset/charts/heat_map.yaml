slice_name: Drift by feature and window (top 25 features)
viz_type: heatmap_v2
params:
  viz_type: heatmap_v2
  x_axis: window_end
  time_grain_sqla: null
  groupby: feature
  metric: {expressionType: SQL, sqlExpression: max(drift_score), label: Drift score, hasCustomLabel: true}
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: window_end, operator: TEMPORAL_RANGE, comparator: No filter}
  row_limit: 50000
  sort_x_axis: alpha_asc
  sort_y_axis: alpha_desc
  linear_color_scheme: schemePuBu
  legend_type: continuous
  value_bounds: [0, null]
  left_margin: 30
  bottom_margin: 15
  xscale_interval: -1
  yscale_interval: 1
  y_axis_format: .2f
  x_axis_time_format: "%Y-%m-%d"
  show_percentage: false
  show_legend: true
dataset_uuid: 74ba92ca-5fc5-5d52-86dc-32dd1da6eacf
uuid: 1bc5897f-cc32-5ac2-ab13-dbc87aec07b3
version: 1.0.0
