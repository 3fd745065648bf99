{#- Fails while the monitor's newest window has an alert, or when the monitor has checked nothing recently. -#}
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

{#- One row for each reason why these monitors, or with none the selected ones, do not pass. -#}
{% macro select_gate_failures(monitor_names, min_severity) %}
    {% set alerts, latest = ref("drift_latest_alerts").render(), ref("drift_latest").render() %}
    {% set summary = ref("drift_summary").render() %}
    {% set constants = driftline.get_constants() %}
    {% set monitors = driftline.get_host().list_gated_monitors(monitor_names) if execute else [] %}
    select monitor, window_end, feature, kind, severity, message, first_seen_at
    from {{ alerts }}
    where
        ({{ monitors | map(attribute="is_own") | join(" or ") or "1 = 0" }})
        and severity in ('critical', '{{ min_severity }}')
    {% if monitors %}
            {% set gated -%}
            (
                {%- for monitor in monitors %}
                    {{ "union all" if not loop.first }}
                    select {{ loop.index }} as gate_index, {{ driftline.quote_literal(monitor.name) }} as gated_name, {{ driftline.render_timestamp(monitor.oldest_end) }} as oldest_end
                {%- endfor %}
            ) as gated
            {%- endset %}
            {% set has_features = driftline.choose_by_gate(monitors, "has_features") %}
        union all
        select
            gated_name,
            window_end,
            null,
            'not_checked',
            'critical',
            case
                when is_stale
                then {{ driftline.quote_literal(constants.NO_RECENT_WINDOW) }}
                else {{ driftline.quote_literal(constants.NO_VERDICT_YET) }}
            end,
            null
        from
            (
                select
                    gated_name,
                    max(window_end) as window_end,
                    coalesce(max(window_end) < max(oldest_end), true) as is_stale,
                    count(case when alert or {{ has_features }} then alert end) as verdict_count,
                    count(case when status = 'error' then 1 end) as error_count
                from {{ gated }}
                left join {{ latest }} as latest on {{ driftline.choose_by_gate(monitors, "is_own") }}
                group by gated_name
            ) as newest
        left join
            (
                select distinct gated_name as checked_name
                from {{ gated }}
                inner join
                    (select distinct monitor from {{ summary }} where status = 'ok') as checked
                    on {{ has_features }}
            ) as past
            on checked_name = gated_name
        where error_count = 0 and (is_stale or (verdict_count = 0 and checked_name is null))
    {% endif %}
{% endmacro %}

{#- The condition `attribute` of the monitor at the row's gate_index. One select for all monitors keeps the number of
    scans constant, which Spark needs. -#}
{% macro choose_by_gate(monitors, attribute) -%}
    case
        gate_index
        {%- for monitor in monitors %} when {{ loop.index }} then {{ monitor[attribute] }} {%- endfor %}
    end
{%- endmacro %}
