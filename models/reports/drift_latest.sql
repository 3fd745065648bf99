-- One row per monitor: its health, and the newest window of its schedule under its current reference and
-- settings.
-- depends_on: {{ ref("drift_latest_alerts") }}
{% set healths, verdicts = ref("int_drift__health"), {} %}
{% for name in (
    "health",
    "health_reason",
    "open_incident_count",
    "worst_severity",
    "has_verdict",
    "no_verdict_reason",
    "not_checked",
    "stale_at",
    "model_status",
    "model_status_reason",
    "model_status_window_end",
) %}
    {% do verdicts.update({name: "healths." ~ name}) %}
{% endfor %}
{% do verdicts.update(
    alert="case healths.health when 'alert' then true when 'unchecked' then null else false end"
) %}
select {{ driftline.list_report_columns("summaries", verdicts) }}
from {{ ref("int_drift__summaries") }} as summaries
inner join {{ healths }} as healths on healths.monitor = summaries.monitor
where is_latest and healths.source = 'run'
union all
{% do verdicts.update(computed_at="stored.computed_at") %}
select {{ driftline.list_report_columns("stored", verdicts) }}
from {{ ref("stg_drift__stored_latest") }} as stored
inner join {{ healths }} as healths on healths.monitor = stored.monitor
where healths.source = 'stored'
union all
{% do verdicts.pop("computed_at") %}
{% do verdicts.update(
    monitor="healths.monitor",
    status="healths.status",
    number_of_alerts="case when healths.status = 'error' then 1 else 0 end",
) %}
select {{ driftline.list_report_columns(values=verdicts) }}
from {{ healths }} as healths
where healths.source = 'none'
