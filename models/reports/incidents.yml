# The public table of incidents. The rules at the top of reports.yml apply.
version: 2

models:
  - name: drift_incidents
    config:
      enabled: "{{ var('drift_monitors', none) not in (none, {}) }}"
      meta: {replaces: table, keeps_computed_at: true}
    description: One row per incident, which is one continuous problem with all of its alerts.
    columns:
      - {name: incident_id, data_type: text, description: "Identifies the incident across reruns, missed runs and recomputed windows."}
      - {name: monitor, data_type: text, description: "The monitor's name. With version_column, the first of affected_monitors."}
      - {name: feature, data_type: text, description: "The feature or column. NULL when the incident is about the feed, the model or the monitor."}
      - {name: segment_column, data_type: text, description: The column that defines the segment responsible. NULL when no one segment is.}
      - {name: segment_value, data_type: text, description: The segment's value in that column.}
      - {name: kind, data_type: text, description: "The kind of the leading alert, which is the worst in the last alerting window, or monitor_error."}
      - {name: severity, data_type: text, description: "critical or warning in the last alerting window, or info if its alerts are accepted."}
      - {name: status, data_type: text, description: "open, accepted or resolved. A window without a verdict resolves nothing."}
      - {name: started_at, data_type: timestamp, description: "Start of the first alerting window, in the monitor's time zone. For monitor_error, the first failed run's drift_as_of or UTC time."}
      - {name: first_window_end, data_type: timestamp, description: End of the first alerting window. NULL for monitor_error.}
      - {name: last_window_start, data_type: timestamp, description: Start of the last alerting window. NULL for monitor_error.}
      - {name: last_window_end, data_type: timestamp, description: End of the last alerting window. NULL for monitor_error.}
      - {name: resolved_at, data_type: timestamp, description: "End of the first window that passed, or else the time of the run that resolved the incident. NULL until then."}
      - {name: resolution, data_type: text, description: "passed, new_level (the change has become the baseline), recomputed (its windows no longer alert), merged (into another incident) or retired (the monitor or the check is gone)."}
      - {name: window_count, data_type: integer, description: "Alerting windows. Rolling windows overlap, so this is not a duration."}
      - {name: message, data_type: text, description: "What the leading alert found, without advice."}
      - {name: recommendation, data_type: text, description: What to do.}
      - {name: accepted_reason, data_type: text, description: "The reason under accepted, when that covers all alerts of the last alerting window."}
      - {name: peak_severity, data_type: text, description: The highest severity in any of its windows.}
      - {name: worsened_at, data_type: timestamp, description: "Start of the first critical window, if warnings came before it."}
      - {name: is_historical, data_type: boolean, description: "Whether it was already over when a monitor's first run, a backfill or a rebuild found it. Nobody is notified of those."}
      - {name: computed_at, data_type: timestamp, description: "Start of the run that computed the row, in UTC."}
      - {name: details, data_type: text, description: "The facts of the leading alert, as in drift_alerts."}
      - {name: affected_monitors, data_type: text, description: "A JSON array of the monitors that have the problem, such as two versions of one model."}
      - {name: affected_features, data_type: text, description: "A JSON array of the features that have had the problem, starting with feature."}
