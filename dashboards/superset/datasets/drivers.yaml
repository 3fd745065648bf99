table_name: driftline_drivers
description: One row per feature that the classifier saw in each monitor's newest window.
schema: main
sql: |
  select monitor, feature, importance_rank, importance, feature_auc,
      coalesce(replace(cause, '_', ' '), '') as cause, coalesce(recommendation, '') as recommendation
  from drift_drivers
  join drift_latest using (monitor, window_end)
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: feature, verbose_name: Feature, type: VARCHAR}
  - {column_name: importance_rank, verbose_name: Rank, type: BIGINT}
  - {column_name: importance, verbose_name: Importance, type: DOUBLE}
  - {column_name: feature_auc, verbose_name: AUC alone, type: DOUBLE}
  - {column_name: cause, verbose_name: Cause, type: VARCHAR}
  - {column_name: recommendation, verbose_name: Recommendation, type: VARCHAR}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 5c0ae4be-d751-5dd3-b015-49b7cb89d0e8
version: 1.0.0
