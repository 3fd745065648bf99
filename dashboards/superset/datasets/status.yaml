table_name: driftline_status
description: One row per monitor, with its health.
schema: main
sql: |
  with latest as (
      select *, health in ('ok', 'accepted') and stale_at < timezone('UTC', now()) as is_stale
      from drift_latest
  ),
  current_status as (
      select
          *,
          case when is_stale then 'unchecked' else health end as current_health,
          case
              when is_stale then 'Stale since ' || strftime(stale_at, '%Y-%m-%d %H:%M') || ' UTC.'
              else health_reason
          end as reason
      from latest
  )
  select
      monitor,
      case current_health
          when 'alert' then '◆ Alert' when 'unchecked' then '◇ Unchecked' when 'accepted' then 'Accepted'
          when 'ok' then 'OK' when 'retired' then 'Retired'
      end as health,
      case current_health
          when 'alert' then case worst_severity when 'warning' then 4 else 5 end
          when 'unchecked' then 3 when 'accepted' then 2 when 'ok' then 1 else 0
      end as health_rank,
      reason, coalesce(not_checked, '') as not_checked, coalesce(replace(model_status, '_', ' '), '') as model_status,
      window_end, open_incident_count, production_rows
  from current_status
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: health, verbose_name: Health, type: VARCHAR}
  - {column_name: health_rank, verbose_name: Health rank, type: BIGINT}
  - {column_name: reason, verbose_name: Reason, type: VARCHAR}
  - {column_name: not_checked, verbose_name: Not checked, type: VARCHAR}
  - {column_name: model_status, verbose_name: Model, type: VARCHAR}
  - {column_name: window_end, verbose_name: Window end, type: TIMESTAMP, is_dttm: true}
  - {column_name: open_incident_count, verbose_name: Open incidents, type: BIGINT}
  - {column_name: production_rows, verbose_name: Rows, type: BIGINT, description: "A version's rows are also in its monitor's total."}
metrics:
  - {metric_name: worst_health, expression: max(health_rank), description: Orders the Monitor filter.}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: f7d1b18c-af5d-5fd9-82a4-5ebcc861f7dd
version: 1.0.0
