select
    cohort,
    purpose,
    key,
    {{ tidy_text('pattern') }} as pattern,
    stratum,
    comparison
from {{ source('raw', 'cohort_rules') }}
