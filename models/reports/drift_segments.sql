-- One row per monitor, window, segment and feature.
-- depends_on: {{ ref("drift_features") }}
{% set constants = driftline.get_constants() %}
{% set bins, segments, verdicts = (
    ref("int_drift__bins"),
    ref("int_drift__segments"),
    ref("int_drift__verdicts"),
) %}
-- A feature's binned distance is the rise in the share of the bins that production favours.
-- That rise splits exactly into segments changing in size, and each changing inside.
with
    bins as (
        select
            feature_id,
            segment_id,
            window_id,
            case
                when bin_order < 0 or bin_order = {{ constants.MISSING_CATEGORY }}
                then {{ constants.MISSING_CATEGORY }}
                when bin_order > {{ constants.COMMON_CATEGORY_COUNT }}
                then {{ constants.OTHER_CATEGORIES }}
                else bin_order
            end as bin_order,
            reference_count,
            production_count
        from {{ bins }}
    ),

    wholes as (
        select
            feature_id,
            window_id,
            bin_order,
            sum(sum(reference_count)) over (partition by feature_id, window_id) as reference_rows,
            sum(sum(production_count)) over (partition by feature_id, window_id) as production_rows,
            sum(reference_count) as reference_count,
            sum(production_count) as production_count
        from bins
        where segment_id = {{ constants.WHOLE_TABLE }}
        group by feature_id, window_id, bin_order
    ),

    favoured as (
        select
            bins.feature_id,
            bins.segment_id,
            bins.window_id
            {%- set is_favoured = (
                driftline.compute_share("wholes.production_count", "wholes.production_rows")
                ~ " > "
                ~ driftline.compute_share("wholes.reference_count", "wholes.reference_rows")
            ) %}
            {%- for side in ("reference", "production") %}
                ,
                {{ driftline.compute_share("sum(bins." ~ side ~ "_count)", "max(wholes." ~ side ~ "_rows)") }}
                as {{ side }}_size,
                {{
                    driftline.compute_share(
                        "sum(case when " ~ is_favoured ~ " then bins." ~ side ~ "_count else 0 end)",
                        "sum(bins." ~ side ~ "_count)",
                    )
                }} as {{ side }}_part
            {%- endfor %}
        from bins
        inner join wholes using (feature_id, window_id, bin_order)
        group by bins.feature_id, bins.segment_id, bins.window_id
    ),

    contributions as (
        select
            verdicts.*,
            segments.segment_column,
            segments.segment_value,
            (own.production_size - own.reference_size)
            * (coalesce(own.reference_part, own.production_part) - whole.reference_part) as mix_contribution,
            own.production_size * coalesce(own.production_part - own.reference_part, 0) as within_contribution
        from {{ verdicts }} as verdicts
        inner join {{ segments }} as segments using (monitor_id, segment_id)
        inner join favoured as own using (feature_id, segment_id, window_id)
        inner join
            favoured as whole
            on whole.feature_id = verdicts.feature_id
            and whole.segment_id = {{ constants.WHOLE_TABLE }}
            and whole.window_id = verdicts.window_id
    )

    {% set siblings = "partition by feature_id, window_id, segment_column" %}
    {% set mix, within = (
        "abs(sum(mix_contribution) over (" ~ siblings ~ "))",
        "abs(sum(within_contribution) over (" ~ siblings ~ "))",
    ) %}
select
    *,
    {{ driftline.compute_share(mix, mix ~ " + " ~ within) }} as mix_share,
    row_number() over (
        {{ siblings }}
        order by
            coalesce(alert, false) desc,
            coalesce(mix_contribution + within_contribution, 0) desc,
            segment_value
    ) as segment_rank
from contributions
where is_stored
