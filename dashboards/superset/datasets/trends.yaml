table_name: driftline_trends
description: One row per monitor and window.
schema: main
sql: |
  select
      monitor, window_end, drift_share, drift_share_threshold,
      adversarial_auc, auc_without_artefacts, auc_threshold
  from drift_summary
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: window_end, verbose_name: Window end, type: TIMESTAMP, is_dttm: true}
  - {column_name: drift_share, verbose_name: Drift share, type: DOUBLE}
  - {column_name: drift_share_threshold, verbose_name: Drift share threshold, type: DOUBLE}
  - {column_name: adversarial_auc, verbose_name: AUC, type: DOUBLE}
  - {column_name: auc_without_artefacts, verbose_name: AUC without artefacts, type: DOUBLE}
  - {column_name: auc_threshold, verbose_name: AUC threshold, type: DOUBLE}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 49fcf56a-f302-5375-a4e7-90cfe2c475eb
version: 1.0.0
