-- One row per incident. A recomputed window can join or split two, so the table is written whole.
select * from {{ ref("int_drift__incidents") }}
