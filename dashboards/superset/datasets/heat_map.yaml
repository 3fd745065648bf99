table_name: driftline_heat_map
description: One row per window for each monitor's 25 features that alert now or score highest.
schema: main
sql: |
  with ranked as (
      select
          monitor, feature,
          row_number() over (
              partition by monitor
              order by max(case when drift_features.alert and drift_latest.status is not null then 1 else 0 end) desc,
                  coalesce(avg(drift_score), 0) desc, feature
          ) as feature_rank
      from drift_features
      left join drift_latest using (monitor, window_end)
      group by monitor, feature
  )
  select monitor, window_end, feature, drift_score
  from drift_features
  join ranked using (monitor, feature)
  where feature_rank <= 25
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: window_end, verbose_name: Window end, type: TIMESTAMP, is_dttm: true}
  - {column_name: feature, verbose_name: Feature, type: VARCHAR}
  - {column_name: drift_score, verbose_name: Drift score, type: DOUBLE}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 74ba92ca-5fc5-5d52-86dc-32dd1da6eacf
version: 1.0.0
