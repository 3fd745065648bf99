-- One row per feature, segment, baseline and cell. A fixed reference is one baseline that all windows share.
-- A rolling baseline is the sum of production's buckets before its window.
{% set features, windows = ref("int_drift__features"), ref("int_drift__windows") %}
select cells.feature_id, segment_id, baseline_id, cell, category, low, high, row_count
from {{ ref("int_drift__reference_cells") }} as cells
inner join {{ features }} as features using (feature_id)
inner join
    (
        select distinct monitor_id, baseline_id from {{ windows }} where baseline_first_bucket is null
    ) as baselines using (monitor_id)

union all
select
    cells.feature_id,
    segment_id,
    baseline_id,
    cell,
    category,
    min(low),
    max(high),
    cast(sum(row_count) as bigint)
from {{ ref("int_drift__production_cells") }} as cells
inner join {{ features }} as features using (feature_id)
inner join
    {{ windows }} as windows
    on windows.monitor_id = features.monitor_id
    and cells.bucket between windows.baseline_first_bucket and windows.first_bucket - 1
where windows.baseline_first_bucket is not null
group by cells.feature_id, segment_id, baseline_id, cell, category
