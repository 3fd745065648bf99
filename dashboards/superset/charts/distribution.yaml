slice_name: Reference against production for the chosen feature
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: bin
  xAxisForceCategorical: true
  metrics:
    - {expressionType: SQL, sqlExpression: sum(reference_share), label: Reference, hasCustomLabel: true}
    - {expressionType: SQL, sqlExpression: sum(production_share), label: Production, hasCustomLabel: true}
  timeseries_limit_metric: {expressionType: SQL, sqlExpression: min(bin_order), label: Order, hasCustomLabel: true}
  x_axis_sort: Order
  x_axis_sort_asc: true
  xAxisLabelRotation: 45
  xAxisLabelInterval: "0"
  row_limit: 1000
  y_axis_format: .1~%
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_legend: true
dataset_uuid: 1c68b39e-2286-5fa1-95d9-31ad4fa81b99
uuid: 52a706a2-b015-5877-9897-ccc7508952fd
version: 1.0.0
