table_name: driftline_incidents
description: One row per incident and affected monitor.
schema: main
sql: |
  select
      incident_id, started_at, resolved_at, message,
      unnest(coalesce(from_json(affected_monitors, '["VARCHAR"]'), [monitor])) as monitor,
      case when resolution = 'new_level' then 'new level' else status end as status,
      case when status = 'resolved' then peak_severity else severity end as severity,
      coalesce(segment_column || ' is ' || coalesce(segment_value, 'missing'), '') as segment,
      case status
          when 'open' then recommendation when 'accepted' then 'Accepted: ' || accepted_reason else ''
      end as action,
      case
          when status = 'resolved' then 3 when status = 'accepted' then 2 when severity = 'warning' then 1 else 0
      end as status_order
  from drift_incidents
columns:
  - {column_name: incident_id, verbose_name: Incident, type: VARCHAR}
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: status, verbose_name: Status, type: VARCHAR}
  - {column_name: severity, verbose_name: Severity, type: VARCHAR}
  - {column_name: started_at, verbose_name: Since, type: TIMESTAMP, is_dttm: true}
  - {column_name: resolved_at, verbose_name: Resolved, type: TIMESTAMP, is_dttm: true}
  - {column_name: message, verbose_name: What, type: VARCHAR}
  - {column_name: segment, verbose_name: Where, type: VARCHAR}
  - {column_name: action, verbose_name: Action, type: VARCHAR}
  - {column_name: status_order, verbose_name: Status order, type: BIGINT}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: 5a1b942e-59d0-54e2-b095-76288d100bef
version: 1.0.0
