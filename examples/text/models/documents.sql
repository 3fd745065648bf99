-- One row per definition of an artifact. The times are synthetic: 500 rows a week from 1 January 2024.
select
    row_index as document_id,
    timestamp '2024-01-01' + row_index * interval '1209600 milliseconds' as created_at,
    body,
    body_embedding
from {{ source("wordnet", "definitions") }}
where topic = 'artifact'
