table_name: driftline_distributions
description: One row per feature and bin in each monitor's newest window.
schema: main
sql: |
  with bins as (
      select
          monitor, feature, bin, bin_order, reference_share, production_share,
          dense_rank() over (
              partition by monitor
              order by coalesce(drift_features.alert, false) desc, coalesce(drift_score, 0) desc, feature
          ) as feature_rank
      from drift_distributions
      join drift_latest using (monitor, window_end)
      left join drift_features using (monitor, window_end, feature)
  )
  select monitor, feature, bin, bin_order, reference_share, production_share from bins
  union all
  -- The Feature filter's default. Its "first value" option may pick a feature of another monitor.
  select monitor, '(most drifted)', feature || ': ' || bin, bin_order, reference_share, production_share
  from bins
  where feature_rank = 1
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: feature, verbose_name: Feature, type: VARCHAR}
  - {column_name: bin, verbose_name: Bin, type: VARCHAR}
  - {column_name: bin_order, verbose_name: Bin order, type: BIGINT}
  - {column_name: reference_share, verbose_name: Reference share, type: DOUBLE}
  - {column_name: production_share, verbose_name: Production share, type: DOUBLE}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 1c68b39e-2286-5fa1-95d9-31ad4fa81b99
version: 1.0.0
