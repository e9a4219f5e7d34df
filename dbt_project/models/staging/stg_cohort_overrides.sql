select
    cohort,
    sample_id,
    key,
    value
from {{ source('raw', 'cohort_overrides') }}
