-- One row per numeric feature and baseline: its range, and the cells at which its ECDF crosses each decile.
{% set constants = driftline.get_constants() %}
with
    -- Each baseline, with the buckets of the windows that use it.
    baselines as (
        select
            monitor_id,
            baseline_id,
            count(baseline_first_bucket) > 0 as is_rolling,
            min(first_bucket) as first_bucket,
            max(window_id) as last_bucket
        from {{ ref("int_drift__windows") }}
        group by all
    ),

    features as (select monitor_id, feature_id from {{ ref("int_drift__features") }} where is_ordered),

    ecdfs as (
        select
            feature_id,
            baseline_id,
            cell,
            low,
            high,
            row_count,
            cast(
                sum(row_count) over (
                    partition by feature_id, baseline_id order by cell rows unbounded preceding
                ) as bigint
            ) as rows_through,
            cast(sum(row_count) over (partition by feature_id, baseline_id) as bigint) as all_rows
        from {{ ref("int_drift__baseline_cells") }}
        inner join features using (feature_id)
        where segment_id = {{ constants.WHOLE_TABLE }} and cell is not null
    )

-- A value's decile comes from its mid-rank in the reference, so a dominant value keeps a bin to itself.
select
    monitor_id,
    feature_id,
    baseline_id,
    is_rolling,
    first_bucket,
    last_bucket,
    min(low) as lowest,
    max(high) as highest
    {%- for k in constants.DECILE_EDGES %}
        ,
        coalesce(
            min(
                case
                    when
                        {{ constants.DECILE_COUNT }} * (2 * rows_through - row_count)
                        >= 2 * {{ k }} * all_rows
                    then cell
                    when {{ constants.DECILE_COUNT }} * rows_through >= {{ k }} * all_rows
                    then cell + 1
                end
            ),
            0
        ) as edge_{{ k }}
    {%- endfor %}
from features
inner join baselines using (monitor_id)
left join ecdfs using (feature_id, baseline_id)
group by all
