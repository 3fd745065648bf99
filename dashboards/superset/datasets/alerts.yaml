table_name: driftline_alerts
description: One row per current alert of each monitor.
schema: main
sql: |
  select
      monitor, severity, replace(kind, '_', ' ') as kind, coalesce(feature, '') as feature, message, first_seen_at,
      case severity when 'critical' then 0 when 'warning' then 1 else 2 end as severity_order
  from drift_latest_alerts
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: severity, verbose_name: Severity, type: VARCHAR}
  - {column_name: kind, verbose_name: Kind, type: VARCHAR}
  - {column_name: feature, verbose_name: Feature, type: VARCHAR}
  - {column_name: message, verbose_name: Message, type: VARCHAR}
  - {column_name: first_seen_at, verbose_name: First seen, type: TIMESTAMP, is_dttm: true}
  - {column_name: severity_order, verbose_name: Severity order, type: BIGINT}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 017db189-1b7f-582d-9a46-625f13958f87
version: 1.0.0
