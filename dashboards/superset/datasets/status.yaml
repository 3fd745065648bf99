table_name: driftline_status
description: One row per monitor, for its newest window.
schema: main
sql: |
  select
      monitor,
      case
          when status = 'error' then '◆ Failed' when status = 'retired' then 'Retired'
          when alert then '◆ Alert' when not alert then 'No alert'
          else 'No verdict'
      end as verdict,
      status, window_end, number_of_alerts, number_of_drifted_features, total_features_checked,
      adversarial_auc, production_rows
  from drift_latest
columns:
  - {column_name: monitor, verbose_name: Monitor, type: VARCHAR}
  - {column_name: verdict, verbose_name: Verdict, type: VARCHAR}
  - {column_name: status, verbose_name: Status, type: VARCHAR}
  - {column_name: window_end, verbose_name: Window end, type: TIMESTAMP, is_dttm: true}
  - {column_name: number_of_alerts, verbose_name: Alerts, type: BIGINT}
  - {column_name: number_of_drifted_features, verbose_name: Features that differ, type: BIGINT}
  - {column_name: total_features_checked, verbose_name: Features checked, type: BIGINT}
  - {column_name: adversarial_auc, verbose_name: AUC, type: DOUBLE}
  - {column_name: production_rows, verbose_name: Rows, type: BIGINT, description: "A version's rows are also in its monitor's total."}
metrics:
  - {metric_name: alerts, expression: max(number_of_alerts), description: Orders the Monitor filter.}
database_uuid: 85230126-4e27-594f-96e4-5fd06d9853d8
uuid: f7d1b18c-af5d-5fd9-82a4-5ebcc861f7dd
version: 1.0.0
