-- One row per document from 29 January, with two PLANTED faults, which are not in the real data:
-- from 26 February, every fourth document is about food; from 4 March, every tenth embedding is all zeros.
with
    food_definitions as (select * from {{ source("wordnet", "definitions") }} where topic = 'food'),

    mixed_documents as (
        select
            documents.document_id,
            documents.created_at,
            coalesce(food_definitions.body, documents.body) as body,
            coalesce(food_definitions.body_embedding, documents.body_embedding) as body_embedding
        from {{ ref("documents") }} as documents
        -- Document 4000 is the first of 26 February.
        left join food_definitions on documents.document_id = 4000 + 4 * food_definitions.row_index
        where documents.created_at >= '2024-01-29'
    )

select
    * replace (
        case
            when created_at >= '2024-03-04' and document_id % 10 = 1
            then list_resize(cast([] as float[]), len(body_embedding), cast(0 as float))
            else body_embedding
        end as body_embedding
    )
from mixed_documents
