select
    cohort,
    purpose,
    key,
    {{ tidy_text('pattern') }} as pattern,
    stratum
from {{ source('raw', 'cohort_rules') }}
