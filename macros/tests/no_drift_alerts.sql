{#- Fails while the monitor's health in drift_latest is alert or unchecked, or is stale. -#}
{% test no_drift_alerts(model, monitor, min_severity="warning") %}
    {% do driftline.get_host().check_gate(monitor, min_severity, config.get("severity")) %}
    {{ driftline.select_and_log_gate_failures([monitor], min_severity) }}
{% endtest %}

{#- A gate's select. If it has rows, dbt's log names the incidents behind them. -#}
{% macro select_and_log_gate_failures(monitor_names, min_severity) %}
    {% set failures = driftline.select_gate_failures(monitor_names, min_severity) %}
    {% set incidents = ref("drift_incidents").render() %}
    {% if execute %}
        {% do driftline.get_host().log_gate_failures(failures, incidents, min_severity) %}
    {% endif %}
    {{ failures }}
{% endmacro %}

{#- The rows of the monitors that do not pass: those named, or with none the selected ones. Only health decides.
    The rows are the newest window's alerts, and the reason for the health where those do not explain it.
    One select serves all monitors, which keeps the number of scans constant. -#}
{% macro select_gate_failures(monitor_names, min_severity) %}
    {% set alerts, latest = ref("drift_latest_alerts").render(), ref("drift_latest").render() %}
    {% set monitors = driftline.get_host().list_gated_monitors(monitor_names) if execute else [] %}
    {% set severities = "('critical', '" ~ min_severity ~ "')" %}
    {% if monitors %}
        {% set dialect = driftline.get_host().dialect %}
        with
            gated as (
                {%- for monitor in monitors %}
                    {{ "union all" if not loop.first }}
                    select
                        {{ dialect.quote_literal(monitor.name) }} as gated_name,
                        {{ dialect.render_timestamp(monitor.oldest_end) }} as oldest_end
                {%- endfor %}
            ),

            states as (
                select
                    gated_name,
                    latest.*,
                    coalesce(worst_severity in {{ severities }}, false) as is_alerting,
                    coalesce(
                        status <> 'error' and (window_end is null or window_end < oldest_end), true
                    ) as is_stale
                from gated
                left join {{ latest }} as latest on latest.monitor = gated_name
            ),

            alerts as (
                select
                    *,
                    case
                        {%- for monitor in monitors %}
                            when {{ monitor.is_own }} then {{ dialect.quote_literal(monitor.name) }}
                        {%- endfor %}
                    end as gated_name
                from {{ alerts }}
                where severity in {{ severities }}
            )

        select monitor, window_end, feature, kind, severity, message, first_seen_at
        from alerts
        where gated_name in (select gated_name from states where is_alerting)
        union all
        select
            states.gated_name,
            window_end,
            null,
            case when is_alerting and not is_stale then 'open_incident' else 'not_checked' end,
            case when is_alerting and not is_stale then worst_severity else 'critical' end,
            case
                when is_stale
                then {{ dialect.quote_literal(driftline.get_host().stale_reason) }}
                when is_alerting
                then health_reason
                else no_verdict_reason
            end,
            null
        from states
        left join (select distinct gated_name from alerts) as listed on listed.gated_name = states.gated_name
        where
            is_stale
            or (is_alerting and listed.gated_name is null)
            or (not is_alerting and not coalesce(has_verdict, false))
    {% else %}
        select monitor, window_end, feature, kind, severity, message, first_seen_at
        from {{ alerts }}
        where 1 = 0
    {% endif %}
{% endmacro %}
