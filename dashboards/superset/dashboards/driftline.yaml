dashboard_title: Data drift
slug: driftline
published: true
metadata:
  cross_filters_enabled: false
  # Okabe-Ito colours, which stay apart for colour-blind readers.
  label_colors:
    Share: "#0072b2"
    AUC: "#0072b2"
    Without artefacts: "#e69f00"
    Threshold: "#8793a0"
    Production: "#0072b2"
    Reference: "#b4bec9"
  # A scope's `excluded` lists the chartId values under `position`.
  native_filter_configuration:
    - id: NATIVE_FILTER-monitor
      name: Monitor
      type: NATIVE_FILTER
      filterType: filter_select
      targets: [{column: {name: monitor}, datasetUuid: f7d1b18c-af5d-5fd9-82a4-5ebcc861f7dd}]
      controlValues: {multiSelect: false, enableEmptyFilter: true, defaultToFirstItem: true, sortAscending: false}
      sortMetric: worst_health
      requiredFirst: true
      cascadeParentIds: []
      defaultDataMask: {extraFormData: {}, filterState: {}}
      scope: {rootPath: [ROOT_ID], excluded: [1]}
    - id: NATIVE_FILTER-dates
      name: Dates
      description: The windows in the trends and the heat map. The other charts show the current state.
      type: NATIVE_FILTER
      filterType: filter_time
      targets: [{}]
      controlValues: {}
      cascadeParentIds: []
      defaultDataMask: {extraFormData: {}, filterState: {}}
      scope: {rootPath: [ROOT_ID], excluded: [1, 2, 6, 7, 8, 9]}
    - id: NATIVE_FILTER-feature
      name: Feature
      description: The feature whose distribution is shown.
      type: NATIVE_FILTER
      filterType: filter_select
      targets: [{column: {name: feature}, datasetUuid: 1c68b39e-2286-5fa1-95d9-31ad4fa81b99}]
      controlValues: {multiSelect: false, enableEmptyFilter: true, sortAscending: true}
      cascadeParentIds: [NATIVE_FILTER-monitor]
      defaultDataMask:
        extraFormData: {filters: [{col: feature, op: IN, val: [(most drifted)]}]}
        filterState: {value: [(most drifted)], label: (most drifted)}
      scope: {rootPath: [ROOT_ID], excluded: [1, 2, 3, 4, 5, 7, 8, 9, 10]}
    - id: NATIVE_FILTER-metric
      name: Metric
      description: The metric whose trend is shown.
      type: NATIVE_FILTER
      filterType: filter_select
      targets: [{column: {name: metric}, datasetUuid: 23bf1fb1-6fa9-52b5-b23e-7548c320e758}]
      controlValues: {multiSelect: false, enableEmptyFilter: true, sortAscending: true}
      cascadeParentIds: [NATIVE_FILTER-monitor]
      defaultDataMask:
        extraFormData: {filters: [{col: metric, op: IN, val: [(main metric)]}]}
        filterState: {value: [(main metric)], label: (main metric)}
      scope: {rootPath: [ROOT_ID], excluded: [1, 2, 3, 4, 5, 6, 7, 8, 9]}
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {id: ROOT_ID, type: ROOT, children: [GRID_ID]}
  GRID_ID:
    id: GRID_ID
    type: GRID
    parents: [ROOT_ID]
    children: [ROW-1, ROW-incidents, ROW-2, ROW-performance, ROW-3, ROW-4, ROW-5, ROW-6, ROW-7]

  ROW-1:
    id: ROW-1
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-status]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-status:
    id: CHART-status
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 1, uuid: 4ca7f411-01e4-543a-b761-88db7638fadf, width: 12, height: 30}

  ROW-incidents:
    id: ROW-incidents
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-incidents]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-incidents:
    id: CHART-incidents
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-incidents]
    children: []
    meta: {chartId: 9, uuid: 7dfbc0b8-7dda-51f1-a495-834c17336e38, width: 12, height: 34}

  ROW-2:
    id: ROW-2
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-alerts]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-alerts:
    id: CHART-alerts
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-2]
    children: []
    meta: {chartId: 2, uuid: 0f33b8af-7a75-53a3-87ad-292b550fa65f, width: 12, height: 32}

  ROW-performance:
    id: ROW-performance
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-performance]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-performance:
    id: CHART-performance
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-performance]
    children: []
    meta: {chartId: 10, uuid: b0307245-2de2-5208-b63c-21228f819bdd, width: 12, height: 40}

  ROW-3:
    id: ROW-3
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-drift_share, CHART-auc]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-drift_share:
    id: CHART-drift_share
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-3]
    children: []
    meta: {chartId: 3, uuid: 04a738af-c98d-5c31-acab-7e7d4b711d84, width: 6, height: 40}
  CHART-auc:
    id: CHART-auc
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-3]
    children: []
    meta: {chartId: 4, uuid: 31b0a0b2-ded2-5ba7-9b76-127dcd912416, width: 6, height: 40}

  ROW-4:
    id: ROW-4
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-heat_map]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-heat_map:
    id: CHART-heat_map
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-4]
    children: []
    meta: {chartId: 5, uuid: 1bc5897f-cc32-5ac2-ab13-dbc87aec07b3, width: 12, height: 56}

  ROW-5:
    id: ROW-5
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-distribution]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-distribution:
    id: CHART-distribution
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-5]
    children: []
    meta: {chartId: 6, uuid: 52a706a2-b015-5877-9897-ccc7508952fd, width: 12, height: 54}

  ROW-6:
    id: ROW-6
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-drivers]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-drivers:
    id: CHART-drivers
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-6]
    children: []
    meta: {chartId: 7, uuid: 78cb9138-0813-5cb8-a454-c19d8e1ce173, width: 12, height: 46}

  ROW-7:
    id: ROW-7
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-segments]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-segments:
    id: CHART-segments
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-7]
    children: []
    meta: {chartId: 8, uuid: 7a6f7b6a-33a6-58f5-8897-e143dbb7cdbd, width: 12, height: 50}
uuid: 244df8f3-3ac4-544c-857b-8d24f31ac039
version: 1.0.0
