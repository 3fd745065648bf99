slice_name: Model performance
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: window_end
  time_grain_sqla: null
  metrics:
    - {expressionType: SQL, sqlExpression: max(realized_value), label: Realized, hasCustomLabel: true}
    - {expressionType: SQL, sqlExpression: max(estimated_value), label: Expected, hasCustomLabel: true}
    - {expressionType: SQL, sqlExpression: max(reference_value), label: Reference, hasCustomLabel: true}
  groupby: [metric_name]
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: window_end, operator: TEMPORAL_RANGE, comparator: No filter}
  row_limit: 50000
  x_axis_time_format: "%Y-%m-%d"
  tooltipTimeFormat: "%Y-%m-%d %H:%M"
  y_axis_format: ",.4~g"
  markerEnabled: true
  markerSize: 3
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_legend: true
dataset_uuid: 23bf1fb1-6fa9-52b5-b23e-7548c320e758
uuid: b0307245-2de2-5208-b63c-21228f819bdd
version: 1.0.0
