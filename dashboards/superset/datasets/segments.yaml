table_name: driftline_segments
description: One row per segment and feature in each monitor's newest window.
schema: main
sql: |
  select
      monitor, segment_column, segment_value, feature, drift_score, mix_share, s.production_rows,
      case when s.alert then '◆ Alert' when not s.alert then 'No alert' else 'No verdict' end as verdict,
      case when s.alert then 0 when not s.alert then 1 else 2 end as verdict_order
  from drift_segments as s
  join drift_latest using (monitor, window_end)
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: segment_column, verbose_name: Column, type: VARCHAR}
  - {column_name: segment_value, verbose_name: Segment, type: VARCHAR}
  - {column_name: feature, verbose_name: Feature, type: VARCHAR}
  - {column_name: drift_score, verbose_name: Drift score, type: DOUBLE}
  - {column_name: mix_share, verbose_name: From mix, type: DOUBLE}
  - {column_name: production_rows, verbose_name: Rows, type: BIGINT}
  - {column_name: verdict, verbose_name: Verdict, type: VARCHAR}
  - {column_name: verdict_order, verbose_name: Verdict order, type: BIGINT}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 5eb08955-2cf4-5bf2-bfa6-1ea063431fd5
version: 1.0.0
