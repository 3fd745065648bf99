slice_name: Share of features that differ
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: window_end
  time_grain_sqla: null
  metrics:
    - {expressionType: SQL, sqlExpression: max(drift_share), label: Share, hasCustomLabel: true}
    - {expressionType: SQL, sqlExpression: max(drift_share_threshold), label: Threshold, hasCustomLabel: true}
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: window_end, operator: TEMPORAL_RANGE, comparator: No filter}
  row_limit: 50000
  x_axis_time_format: "%Y-%m-%d"
  tooltipTimeFormat: "%Y-%m-%d %H:%M"
  y_axis_format: .0%
  y_axis_bounds: [0, 1]
  truncateYAxis: true
  markerEnabled: true
  markerSize: 3
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_legend: true
dataset_uuid: 49fcf56a-f302-5375-a4e7-90cfe2c475eb
uuid: 04a738af-c98d-5c31-acab-7e7d4b711d84
version: 1.0.0
