-- One row per monitor: its health, and the newest window of its schedule under its current reference and
-- settings.
-- depends_on: {{ ref("drift_latest_alerts") }}
{% set summaries, healths, verdicts = ref("int_drift__summaries"), ref("int_drift__health"), {} %}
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
{% if driftline.list_monitors() %}
    select {{ driftline.list_report_columns("summaries", verdicts) }}
    from {{ summaries }} as summaries
    inner join {{ healths }} as healths using (monitor)
    where is_latest and healths.source = 'run'
    union all
{% endif %}
{% do verdicts.update(computed_at="stored.computed_at") %}
select {{ driftline.list_report_columns("stored", verdicts) }}
from ({{ driftline.select_stored("drift_latest") }}) as stored
inner join {{ healths }} as healths using (monitor)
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
