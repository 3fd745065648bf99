slice_name: Adversarial AUC
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: window_end
  time_grain_sqla: null
  metrics:
    - {expressionType: SQL, sqlExpression: max(adversarial_auc), label: AUC, hasCustomLabel: true}
    - {expressionType: SQL, sqlExpression: max(auc_without_artefacts), label: Without artefacts, hasCustomLabel: true}
    - {expressionType: SQL, sqlExpression: max(auc_threshold), label: Threshold, hasCustomLabel: true}
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: window_end, operator: TEMPORAL_RANGE, comparator: No filter}
  row_limit: 50000
  x_axis_time_format: "%Y-%m-%d"
  tooltipTimeFormat: "%Y-%m-%d %H:%M"
  y_axis_format: .2f
  y_axis_bounds: [0.4, 1]
  truncateYAxis: true
  markerEnabled: true
  markerSize: 3
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_legend: true
dataset_uuid: 49fcf56a-f302-5375-a4e7-90cfe2c475eb
uuid: 31b0a0b2-ded2-5ba7-9b76-127dcd912416
version: 1.0.0
