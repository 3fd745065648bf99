table_name: driftline_performance
description: One row per monitor, window and model metric. The monitor's main metric is repeated as "(main metric)".
schema: main
sql: |
  with metrics as (
      select
          *,
          dense_rank() over (
              partition by monitor
              order by list_position(['mae', 'roc_auc', 'accuracy', 'prediction_drift'], metric) nulls last, metric
          ) as metric_rank
      from drift_performance
  )
  select
      monitor, window_end, metric as metric_name, reference_value, estimated_value, realized_value, labelled_rows,
      unnest(case when metric_rank = 1 then [metric, '(main metric)'] else [metric] end) as metric
  from metrics
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: window_end, verbose_name: Window end, type: TIMESTAMP, is_dttm: true}
  - {column_name: metric, verbose_name: Metric, type: VARCHAR, description: Filter to one value before aggregating.}
  - {column_name: metric_name, verbose_name: Metric name, type: VARCHAR}
  - {column_name: reference_value, verbose_name: Reference, type: DOUBLE}
  - {column_name: estimated_value, verbose_name: Expected, type: DOUBLE}
  - {column_name: realized_value, verbose_name: Realized, type: DOUBLE}
  - column_name: labelled_rows
    verbose_name: Labelled rows
    type: BIGINT
    description: Rolling windows overlap and each metric repeats the count, so do not sum it.
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 23bf1fb1-6fa9-52b5-b23e-7548c320e758
version: 1.0.0
